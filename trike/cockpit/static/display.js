// Shows the state. Text is only ever set as text, because users typed some of it.

const HISTORY_TICKS = 120;
const PULSE_COLOUR = [79, 214, 156];
const MOTOR_WORDS = { 1: "forward", 0: "off", "-1": "reverse" };
const ENDINGS = { time: "Finished", until: "Stopped: disk", user: "Stopped" };

export const part = (id) => document.getElementById(id);

function make(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function write(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
}

function notice(id, text) {
  write(id, text || "");
  part(id).hidden = !text;
}

function choiceButton(text, choice) {
  return Object.assign(make("button", text), { value: choice });
}

function lamps(id, items) {
  part(id).replaceChildren(...items.map(({ name, channel, on }) => {
    const lamp = make("li", channel ? `${channel} · ${name}` : name.replace("_", " "));
    lamp.classList.toggle("on", on);
    lamp.ariaLabel = `${name}: ${on ? "on" : "off"}`;
    return lamp;
  }));
}

function moduleRow({ name, size }) {
  const canvas = Object.assign(make("canvas"), { width: HISTORY_TICKS, height: size });
  canvas.style.height = `${Math.min(Math.max(6 * size, 14), 160)}px`;
  return [make("span", name), canvas];
}

function addPulses(pulses) {
  if (!pulses) return;
  const levels = atob(pulses.levels);
  let neuron = 0;
  for (const canvas of part("modules").querySelectorAll("canvas")) {
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    const column = pen.createImageData(1, canvas.height);
    for (let row = 0; row < canvas.height; row++) {
      column.data.set([...PULSE_COLOUR, levels.charCodeAt(neuron++)], 4 * row);
    }
    pen.putImageData(pen.getImageData(1, 0, HISTORY_TICKS - 1, canvas.height), 0, 0);
    pen.putImageData(column, HISTORY_TICKS - 1, 0);
  }
}

// For each entry of the state that is drawn only when it changes. Modules come before pulses.
const PAINTERS = {
  title(title) {
    write("title", title);
    document.title = `trike ${title}`;
  },
  camera: (address) => address && (part("camera").src = address),
  retina: (address) => address && (part("retina").src = address),
  retina_size: (size) => write("retina-size", size.join("×")),
  aspect: (aspect) => part("views").style.setProperty("--aspect", aspect),
  relays: (relays) => lamps("relays", relays),
  switches: (switches) => lamps("switches", switches),
  motors: (states) => ["left", "right"].forEach((side, index) => {
    write(side, `${side}\n${MOTOR_WORDS[states[index]]}`);
    part(side).classList.toggle("on", states[index] !== 0);
  }),
  modules(modules) {
    part("brain").hidden = !modules.length;
    part("modules").replaceChildren(...modules.flatMap(moduleRow));
  },
  pulses: addPulses,
  labels(labels) {
    part("labelling").hidden = !labels.length;
    part("labels").replaceChildren(...["no label", ...labels].map((label, number) => {
      const button = choiceButton(label, number);
      if (number < 10) button.append(make("kbd", number));
      return button;
    }));
  },
  question(question) {
    part("question").hidden = !question;
    write("question-text", question?.text ?? "");
    part("choices").replaceChildren(...(question?.choices ?? []).map(choiceButton));
  },
  lesson(lesson) {
    part("teaching").hidden = !lesson;
    write("lesson-news", lesson?.news ?? "");
  },
  fault: (fault) => notice("fault", fault && `Fault: ${fault.name}. ${fault.detail}`),
  warning: (text) => notice("warning", text),
  danger: (text) => notice("danger", text),
};

export function showNews(news) {
  for (const [key, paint] of Object.entries(PAINTERS)) if (key in news) paint(news[key]);
}

function statusOf(state, isOnline) {
  if (!isOnline && !state.closed) return ["No connection", "bad"];
  if (state.fault) return ["Fault", "bad"];
  if (state.run && !state.can_drive) return ["Recording", "live"];
  if (state.run?.driver === "paused") return ["Paused", "held"];
  if (state.run) return [state.run.driver === "netlist" ? "Netlist drives" : "Manual", "live"];
  if (state.question) return ["Ready", ""];
  if (state.closed) return [ENDINGS[state.stopped_by] ?? "Ended", ""];
  return ["Wait", ""];
}

function connectionNotice(state, isOnline) {
  if (isOnline || state.closed) return "";
  return "No connection: STOP cannot reach the robot from here. " + (
    state.owner === state.page ? "A run that this page is in charge of stops by itself."
      : "If it is moving, use the terminal or the hand cut-off.");
}

export function showStatus(state, { isOnline, mayDrive, heldKeys }) {
  const [words, tone] = statusOf(state, isOnline);
  const isRunning = Boolean(isOnline && state.run);
  write("status", words);
  part("status").dataset.tone = tone;
  write("clock", state.run ? `${state.run.time_s} / ${Math.round(state.seconds)} s` : "");
  notice("offline", connectionNotice(state, isOnline));
  notice("watching", isRunning && state.can_drive && !mayDrive && "Another page is in charge. This one can pause and stop.");
  notice("ended", state.closed && "The command has ended. The terminal has the details.");
  document.body.classList.toggle("stale", !isOnline);
  for (const button of part("pad").children) {
    button.disabled = !mayDrive;
    button.ariaPressed = heldKeys.some((key) => String(state.keys[key]) === String(state.keys[button.dataset.key]));
  }
  for (const button of part("labels").children) {
    button.disabled = !isRunning;
    button.ariaPressed = isRunning && [null, ...state.labels][button.value] === state.run.label;
  }
  for (const button of part("choices").children) button.disabled = !isOnline;
  for (const button of part("lesson").children) {
    button.disabled = !(mayDrive && state.lesson?.offers.includes(button.name));
  }
  part("driving").hidden = Boolean(state.run && !state.can_drive);
  part("pause").disabled = !(isRunning && state.can_drive);
  part("go").disabled = !mayDrive;
  part("stop").disabled = Boolean(state.closed);
}
