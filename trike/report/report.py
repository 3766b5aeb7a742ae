"""The report: its sections in order, and the files that stand beside it."""

import re

from matplotlib.figure import Figure

from evolve.lessons import Lessons
from evolve.problem import FINAL
from evolve.run import Result
from sim.simulator import Entrant, Simulator
from sim.trial import TrialKey
from trike.paths_picture import paths_figure
from trike.report import plots, scores
from trike.report.animation import as_gif, frames_of
from trike.report.filming import Film, film
from trike.report.network_plot import network_plot
from trike.report.parts import Table, as_svg, label, page, picture, plain_plots, tag
from trike.report.run_folder import RunFolder

REPORT_FILE, ANIMATION_FILE = "report.html", "driving.gif"
TRIALS_DRAWN = 3


class Report:
    """Making one scores the run. `files` then holds the page and all that goes with it."""

    def __init__(self, run: RunFolder, trials: int) -> None:
        self.files: dict[str, bytes] = {}
        self.estimates: dict[str, scores.Estimate] = {}
        self._run, self._trials = run, trials
        self._parts = [tag("p", line) for line in run.describe()]
        with plain_plots():
            if run.stages:
                self._write_sections()
        title = f"trike report: {run.path.resolve().name}"
        self.files[REPORT_FILE] = page(title, self._parts)

    def _write_sections(self) -> None:
        run = self._run
        results = scores.as_modules_were_added(run, self._trials)
        if run.job.lessons:
            self._accuracy(run.job.lessons)
        else:
            self._success(results[-1])
        self._history()
        self._kept(results)
        if not run.job.lessons:
            self._driving()
        if run.netlist.modules:
            self._network()

    def _success(self, results: dict[str, Result]) -> None:
        for step in self._run.job.schedule.stages:
            if step.name in results:
                a_case = max(self._trials // (len(step.cases) or 1), 1)
                self.estimates[step.name] = scores.wilson(results[step.name], a_case)
        self._section(
            "Success",
            "In the simulator, on trials that neither evolution nor selection used. The interval "
            "(Wilson's) covers the luck of the trials, not the gap to a real robot. A stage with "
            "cases scores as its lowest, and has the interval of that case's trials; the runs of "
            "an episode count there as one.",
        )
        marks = [self._run.job.schedule.search_for(stage).pass_mark for stage in self.estimates]
        self._plot("success", plots.success_plot(self.estimates, marks, "the pass mark"))
        self._table("success", scores.success_table("stage", self.estimates, "trials"))

    def _accuracy(self, lessons: Lessons) -> None:
        actions = scores.by_action(self._run, lessons)
        balanced = scores.mean_of(list(actions.values()))
        self.estimates = dict.fromkeys(self._run.stages, balanced)
        self._section(
            "Success",
            "How often it asked for the recorded action, on frames that evolution never saw. The "
            "intervals take frames as independent, so for a continuous drive they are too narrow. "
            "Imitation is scored open loop: it has no paths, animation or relay wear to show.",
        )
        rows = actions | {"balanced accuracy": balanced}
        self._plot("success", plots.success_plot(rows, [1 / len(actions)] * len(rows), "chance"))
        self._table("success", scores.success_table("action", rows, "frames"))

    def _history(self) -> None:
        history = scores.history_table(self._run)
        if not history.rows:
            return self._section("Fitness and growth", "The checkpoint records no search.")
        self._section(
            "Fitness and growth",
            "The best module of each search, on the trials that select it, which flatter. "
            "A dip is the start of a new search, or a module that was not kept. A stage has a "
            "dot only where the module could affect it.",
        )
        self.files["history.csv"] = history.as_csv()
        return self._plot("history", plots.history_plot(history))

    def _kept(self, results: list[dict[str, Result]]) -> None:
        run, table = self._run, scores.kept_table(self._run, results)
        self._section(
            "What was kept",
            "Success on each stage as the modules were added, on the same trials throughout. Bold "
            "marks the stage that a module was grown for; a fall below it is forgetting.",
        )
        numbers = {stage: number for number, stage in enumerate(run.stages)}
        grown_for = [-1, *(numbers.get(module.stage, -1) for module in run.netlist.modules)]
        self.files["kept.csv"] = table.as_csv()
        self._plot("kept", plots.kept_plot(table, grown_for))

    def _driving(self) -> None:
        job, stages = self._run.job, self._run.stages
        simulator = Simulator(job.robot, job.looks, job.schedule.stages)
        entrant = Entrant(self._run.netlist)
        keys = [TrialKey(job.seed, FINAL, number) for number in range(self._trials)]
        films = {stage: film(simulator, entrant, stage, keys[:TRIALS_DRAWN]) for stage in stages}
        cases = {stage: len(simulator.stages[stage].cases) or 1 for stage in stages}
        self._animations(
            {s: [run for trial in films[s][: cases[s]] for run in trial] for s in stages}
        )

        self._section("Paths", "The first trials of each stage, whatever came of them.")
        journeys = {
            f"{number}. {label(stage)}": [[run.journey for run in trial] for trial in trials]
            for number, (stage, trials) in enumerate(films.items(), start=1)
        }
        self._plot("paths", paths_figure(journeys))

        self._section(
            "Relay wear",
            "Cycles a minute of each trial's busiest relay. Relays are rated for about "
            f"{scores.RATED_CYCLES_PER_MINUTE}.",
        )
        outcomes = {stage: simulator.run(entrant, stage, keys) for stage in stages}
        self._plot("wear", plots.wear_plot(outcomes))
        self._table("wear", scores.wear_table(outcomes))

    def _animations(self, films: dict[str, list[Film]]) -> None:
        self._section(
            "Driving",
            "The first trial of each stage and case, speeded up. The camera's view is simulated "
            "with the run's looks; the retina is all that the network gets of it.",
        )
        radius_m, first_runs, cards = self._run.job.robot.body.radius_m, [], []
        for number, (stage, runs) in enumerate(films.items(), start=1):
            scenes = [frames_of(run, stage, radius_m) for run in runs]
            first_runs.append(scenes[0])
            name = re.sub(r"\W+", "-", stage)[:40]
            gif = self.files[f"{number:02}-{name}.gif"] = as_gif(scenes)
            cards.append(f"<figure>{picture(gif, 'gif', stage)}</figure>")
        self.files[ANIMATION_FILE] = as_gif(first_runs)
        self._parts.append(f'<div class="cards">{"".join(cards)}</div>')

    def _network(self) -> None:
        self._section(
            "Network",
            "Blue links excite and red ones inhibit; a grey one bundles pixels of both signs. "
            "Between neurons, links run down on the right and up on the left. "
            "A dashed one goes to a port other than the input, as a gate's does.",
        )
        self._plot("network", network_plot(self._run.netlist))
        self._table("modules", scores.modules_table(self._run))
        self.files["connections.csv"] = scores.connections_table(self._run).as_csv()

    def _section(self, title: str, text: str) -> None:
        self._parts += [tag("h2", title), tag("p", text)]

    def _plot(self, name: str, figure: Figure) -> None:
        svg = self.files[f"{name}.svg"] = as_svg(figure)
        self._parts.append(picture(svg, "svg+xml", f"Plot: {name}"))

    def _table(self, name: str, table: Table) -> None:
        self.files[f"{name}.csv"] = table.as_csv()
        self._parts.append(table.as_html())
