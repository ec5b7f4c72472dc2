"""Where the reader is in the lessons, and setting up the real screens for each."""

from typing import Any

from tuiplay.lessons import NAMES
from tuiplay.lessons.lesson import Lesson, Stage
from tuiplay.lessons.reading import load_lesson
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.bench import Bench
from tuiplay.ui.state.player import Player
from tuiplay.ui.state.race import Race
from tuiplay.ui.state.session import Session, Trial
from tuiplay.ui.state.undo import Moment


class Course:
    def __init__(self, session: Session) -> None:
        self.session, self.finished = session, session.finished_lessons
        self.lessons = {name: load_lesson(name) for name in NAMES}
        if session.own_lesson:
            try:
                self._add(load_lesson(session.own_lesson))
            except ValueError as error:  # It has changed since that session.
                session.own_lesson, session.news = "", str(error)
        self.look_at(next(iter(self.lessons)))

    def _add(self, lesson: Lesson) -> None:
        if lesson.name not in self.lessons:
            self.session.own_lesson = lesson.name
            self.lessons = {lesson.name: lesson, **self.lessons}

    def neighbour(self, down: int) -> str:
        names = [*self.lessons]
        return names[(names.index(self.lesson.name) + down) % len(names)]

    @property
    def stage(self) -> Stage:
        return self.lesson.stages[self.part]

    @property
    def predicted(self) -> bool:
        trial = self.session.trial
        return bool(trial and trial.task and trial.stage is self.stage and not self.browsing)

    def look_at(self, name: str) -> None:
        self.lesson, self.browsing = self.lessons[name], True
        self._turn_to(0)

    def _turn_to(self, part: int) -> None:
        self.part, self.choice = part, 0
        if self.session.trial:
            self.session.trial.task = ""

    def begin(self, lesson: Lesson | str) -> None:
        lesson = load_lesson(lesson) if isinstance(lesson, str) else lesson
        self._add(lesson)
        self.look_at(lesson.name)
        self.browsing = False

    def go_on(self) -> None:
        if self.part + 1 < len(self.lesson.stages):
            self._turn_to(self.part + 1)
        else:
            self.finished.add(self.lesson.name)
            self.leave(self.neighbour(self.lesson.name in NAMES))

    def leave(self, for_lesson: str) -> None:
        """Back to the list. The world, settings and learners from before the lesson return."""
        self.look_at(for_lesson)
        if before := self.session.trial and self.session.trial.before:
            self.session.replace("the lesson's end", before.setup, **before.parts)

    def set_up(self) -> None:
        stage, session, setups = self.stage, self.session, self.stage.setups()
        parts: dict[str, Any] = {}
        if stage.view == "play":
            player = parts["player"] = Player(Simulation.of(setups[0]))
            player.play(until_episode=stage.episodes)
        elif stage.view == "sweep":
            bench = Bench(setups[0], [setup.algorithm for setup in setups])
            vars(bench).update(stage.sweep, episodes=stage.episodes)
            parts["bench"] = bench.started()
        else:
            lanes = [Simulation.of(setup) for setup in setups]
            race = parts["race"] = Race(lanes, stage.speed, stage.episodes + stage.more_episodes)
            race.playing = not stage.paused
            race.do(lambda: stage.lead_in(lanes))
        task = f"{' '.join(stage.task.split())} Then press 5."
        trial, earlier = Trial(stage.view, task, stage, parts.get("bench")), session.trial
        old = session.replace("the lesson's set-up", setups[0], trial=trial, **parts)
        first = (earlier and earlier.before) or old
        trial.before = Moment("", first.setup, {**old.parts, **first.parts})

    @property
    def frames(self) -> list[Frame]:
        """The reader's learners, as they were left."""
        if self.stage.view == "sweep":
            return []
        return (self.session.player if self.stage.view == "play" else self.session.race).frames

    @property
    def bench(self) -> Bench:
        """The stage's own sweep, which the reader may have stopped and started again."""
        shown, trial = self.session.bench, self.session.trial
        own = (trial and trial.bench) or shown
        again = own.work and own.work.cancelled and shown.work
        return shown if again and shown.ran.words == own.ran.words else own
