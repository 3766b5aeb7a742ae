// The connection and the controls. Heartbeats answer states, so a page that hangs falls silent.

import { part, showNews, showStatus } from "./display.js";

const SILENCE_MS = 1000;
const RECONNECT_MS = 1000;

const state = {};
const held = new Map(); // From a key's code or a pointer's id to the driving key that it holds.
let socket, silence;
let isOnline = false;

function mayDrive() {
  return Boolean(isOnline && state.run && state.can_drive && [null, state.page].includes(state.owner));
}

function wish() {
  const wishes = [...held.values()].map((key) => state.keys[key]);
  return [0, 1].map((side) => Math.sign(wishes.reduce((sum, each) => sum + each[side], 0)));
}

function send(action, details = {}) {
  if (!mayDrive()) held.clear();
  if (socket.readyState === WebSocket.OPEN) {
    socket.send(JSON.stringify({ action, seen_s: state.now_s, wish: wish(), ...details }));
  }
  showStatus(state, { isOnline, mayDrive: mayDrive(), heldKeys: [...held.values()] });
}

function connect() {
  socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
  socket.onmessage = (event) => {
    const news = JSON.parse(event.data);
    Object.assign(state, news);
    isOnline = !state.closed;
    clearTimeout(silence);
    silence = setTimeout(goOffline, SILENCE_MS);
    showNews(news);
    send("beat");
  };
  socket.onclose = () => {
    goOffline();
    if (!state.closed) setTimeout(connect, RECONNECT_MS);
  };
}

function goOffline() {
  isOnline = false;
  letGoAnd("steer");
}

function hold(holder, key) {
  held.set(holder, key);
  send("steer");
}

function release(holder) {
  if (held.delete(holder)) send("steer");
}

function letGoAnd(action) {
  held.clear();
  send(action);
}

const ACTION_KEYS = { escape: "stop", q: "stop", " ": "pause", g: "go" };

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase().replace("arrow", "");
  const action = ACTION_KEYS[key];
  // During a shortcut the system may keep a key's release to itself.
  if (event.ctrlKey || event.metaKey || event.altKey) return letGoAnd(action === "stop" ? "stop" : "steer");
  const drives = mayDrive() && Object.hasOwn(state.keys, key);
  if (action || drives) event.preventDefault();
  if (event.repeat) return;
  if (action) letGoAnd(action);
  else if (drives) hold(event.code, key);
  else if (/^\d$/.test(key)) send("label", { choice: Number(key) });
  else if ([...part("lesson").children].some((button) => button.value === key)) send("lesson", { key });
});
addEventListener("keyup", (event) => {
  if (event.key === " ") event.preventDefault(); // Space pauses. It must not press Start.
  release(event.code);
});

for (const button of part("pad").children) {
  button.onpointerdown = (event) => event.button === 0 && hold(event.pointerId, button.dataset.key);
  button.onpointerleave = (event) => release(event.pointerId);
}
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => release(event.pointerId));
for (const type of ["blur", "pagehide", "visibilitychange"]) addEventListener(type, () => letGoAnd("steer"));
addEventListener("contextmenu", (event) => {
  if (event.target.closest("#pad")) event.preventDefault(); // A long touch.
  else letGoAnd("steer");
});

// A second finger makes no click, and a stop must not wait for the finger to lift.
for (const action of ["stop", "pause"]) {
  part(action).onpointerdown = () => letGoAnd(action);
  part(action).onclick = (event) => event.detail === 0 && letGoAnd(action);
}
for (const button of part("lesson").children) button.onclick = () => send("lesson", { key: button.value });
part("go").onclick = () => letGoAnd("go");

function choose(action, event) {
  const button = event.target.closest("button");
  if (button) send(action, { choice: Number(button.value), question: state.question?.number });
}
part("choices").onclick = (event) => choose("answer", event);
part("labels").onpointerdown = part("labels").onclick = (event) => choose("label", event);

connect();
