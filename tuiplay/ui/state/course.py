"""Where the reader is in the lessons, and setting up the real screens for each."""

from tuiplay.lessons import NAMES
from tuiplay.lessons.lesson import Stage, load_lesson
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.bench import Bench
from tuiplay.ui.state.player import Player
from tuiplay.ui.state.race import Race
from tuiplay.ui.state.session import LESSON, Session


class Course:
    def __init__(self, session: Session) -> None:
        self.session, self.finished = session, session.finished_lessons
        self.look_at(NAMES[0])

    @property
    def stage(self) -> Stage:
        return self.lesson.stages[self.part]

    def look_at(self, name: str) -> None:
        self.lesson, self.browsing = load_lesson(name), True
        self.part, self.choice, self.predicted = 0, 0, False

    def begin(self, name: str) -> None:
        self.look_at(name)
        self.browsing = False

    def go_on(self) -> None:
        if self.part + 1 < len(self.lesson.stages):
            self.part, self.choice, self.predicted = self.part + 1, 0, False
        else:
            self.finished.add(self.lesson.name)
            self.look_at(NAMES[(NAMES.index(self.lesson.name) + 1) % len(NAMES)])

    def banner(self, mode: str) -> str:
        if self.predicted and mode == self.stage.view:
            return f"{' '.join(self.stage.task.split())} Then press 5."
        return ""

    def set_up(self) -> None:
        stage, session, setups = self.stage, self.session, self.stage.setups()
        if stage.view == "play":
            player = Player(Simulation.of(setups[0]))
            player.play(until_episode=stage.episodes)
            session.replace(LESSON, setups[0], player=player)
        elif stage.view == "sweep":
            bench = Bench(setups[0], [setup.algorithm for setup in setups])
            vars(bench).update(stage.sweep, episodes=stage.episodes)
            self._bench = bench.started()
            session.replace(LESSON, setups[0], bench=self._bench)
        else:
            lanes = [Simulation.of(setup) for setup in setups]
            race = Race(lanes, stage.speed, stage.episodes + stage.more_episodes)
            race.playing = not stage.paused
            race.do(lambda: stage.lead_in(lanes))
            session.replace(LESSON, setups[0], race=race)
        self.predicted = True

    @property
    def frames(self) -> list[Frame]:
        """The reader's learners, as they were left."""
        if self.stage.view == "sweep":
            return []
        return (self.session.player if self.stage.view == "play" else self.session.race).frames

    @property
    def bench(self) -> Bench:
        """The stage's own sweep, which the reader may have stopped and started again."""
        own, shown = self._bench, self.session.bench
        again = own.work and own.work.cancelled and shown.work
        return shown if again and shown.ran.words == own.ran.words else own
