"""Where the reader is in the lessons, and setting up the real screens for each."""

from typing import Any

from tuiplay.lessons import NAMES
from tuiplay.lessons.facts import LearnerFacts, SweepFacts, difference
from tuiplay.lessons.lesson import Stage, load_lesson
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.bench import Bench
from tuiplay.ui.state.player import Player
from tuiplay.ui.state.race import Race
from tuiplay.ui.state.session import LESSON, Session


class Course:
    def __init__(self, session: Session) -> None:
        self.session, self.finished = session, session.finished_lessons
        self._race: Race | None = None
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
        self.predicted = True
        if stage.view == "play":
            player = Player(Simulation.of(setups[0]), session.player.speed)
            player.play(until_episode=stage.episodes)
            session.replace(LESSON, setups[0], player=player)
        elif stage.view == "sweep":
            bench = Bench(setups[0], [setup.algorithm for setup in setups])
            vars(bench).update(stage.sweep, episodes=stage.episodes)
            session.replace(LESSON, setups[0], bench=bench.started())
        else:
            lanes = [Simulation.of(setup) for setup in setups]
            race = Race(lanes, stage.speed, stage.episodes + stage.more_episodes)

            def prelude() -> None:
                for lane, change in zip(lanes, stage.then, strict=True):
                    lane.run_episodes(stage.episodes)
                    lane.change(**change)

            if stage.more_episodes:
                race.do(prelude)
            self._race = race
            session.replace(LESSON, setups[0], race=race)

    def explanation(self) -> str:
        """Filled in from the screens as the reader has left them."""
        stage, session, facts = self.stage, self.session, dict[str, Any]()
        planned = stage.setups()
        if stage.view == "sweep":
            results = session.bench.results
            for letter, setup in zip("abcd", planned, strict=False):
                own = [each for each in results if each.setup.algorithm is setup.algorithm]
                facts[letter] = SweepFacts(own, session.bench.ran.setting)
            early = not session.bench.work or session.bench.work.share_done < 1
            changed = any(getattr(session.bench, name) != v for name, v in stage.sweep.items())
            changed |= bool(session.bench.base.differences(planned[0]))
        else:
            if stage.view == "play":
                frames = [session.player.frame]
            else:  # A learner that the reader has removed is quoted as it last was.
                lanes = session.race.frames
                frames = [*lanes, *self._race.frames[len(lanes) :]] if self._race else lanes
                facts["tables"] = difference(frames[0], frames[1])
            facts |= {
                letter: LearnerFacts(frame) for letter, frame in zip("abcd", frames, strict=False)
            }
            early = frames[0].curve.episodes < stage.episodes + stage.more_episodes
            meant = [
                each.but(**change)
                for each, change in zip(planned, stage.then or [{}] * 4, strict=False)
            ]
            changed = any(f.setup.differences(each) for f, each in zip(frames, meant, strict=False))
        back = {"play": 1, "compare": 2, "sweep": 3}[stage.view]
        notes = [f"The run is not over: press {back} to let it finish."] * early
        notes += [
            "You changed the set-up, so your numbers may tell another story. r restores it."
        ] * changed
        return "\n\n".join([*notes, stage.explain.format(**facts)])
