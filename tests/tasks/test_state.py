"""The state tasks: hand-worked cases, steps, spellings, brute force and outside data."""

import gzip
import json
import re
from itertools import permutations

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Solved
from reasoning_core.registry import get_task
from reasoning_core.tasks.state import beliefs, mentions, placements
from reasoning_core.tasks.state.pointer_chasing import Hop, Journey, visited
from reasoning_core.tasks.state.rotations import rotated, rotations_key


def row_of(task, problem, answer):
    return user_row(get_task(task), Solved(problem, answer))


def verdict(row, *lines):
    """Of the last line: valid, false or leap."""
    last = rc.check_trace(row, "\n".join(lines)).steps[len(lines) - 1]
    return {"invalid": "leap" if last.skips else "false"}.get(last.verdict, last.verdict)


def generated(task, level, count=40):
    for index in range(count):
        row = rc.generate(task, level, index=index, traces=False)
        yield msgspec.json.decode(row["instance"], type=get_task(task).problem_type), row["answer"]


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def test_a_wide_rotation_sends_a_thing_everywhere_equally_often():
    ends = [rotated(0, rotation) for rotation in permutations(range(5), 4)]
    assert [ends.count(spot) for spot in range(5)] == [24] * 5


def test_the_key_of_rotations_ignores_names_but_not_direction():
    assert rotations_key(["ab", "abc", "cd"]) == rotations_key(["yx", "yzx", "wz"])
    assert rotations_key(["ab", "abc", "ad"]) != rotations_key(["ab", "cba", "bc"])


JOURNEY = Journey(
    {"bus": {"Bath": "Cork", "Cork": "York", "York": "Bath"}, "van": {"Bath": "York", "Cork": "Bath", "York": "Cork"}},
    (Hop("bus"), Hop("van", reverse=True)),
    "Bath",
)


def test_a_route_is_followed_from_either_end():
    assert visited(JOURNEY) == ["Bath", "Cork", "York"]
    assert visited(msgspec.structs.replace(JOURNEY, asks_start=True)) == ["Cork", "York", "Bath"]


def test_hops_are_checked():
    row = row_of("pointer_chasing", JOURNEY, "York")
    first, second = "Hop 1 (bus) leads from Bath to Cork.", "hop 2 (van reversed) leads from cork to york"
    assert rc.check_trace(row, f"{first}\n{second}\nAnswer: York").sound
    assert verdict(row, second) == "leap"
    assert verdict(row, "Hop 1 (bus) leads from Bath to York.") == "false"
    assert verdict(row, "Hop 3 (bus) leads from York to Bath.") == "false"


TRACKING = placements.Tracking(
    spots=("bench", "desk", "shelf"),
    start={"key": "desk", "coin": "tin", "tin": "shelf", "crate": "bench"},
    events=(
        placements.Event("trade", ("key", "coin")),
        placements.Event("insert", ("tin", "crate")),
        placements.Event("unpack", ("key",)),
        placements.Event("rotate", ("bench", "shelf", "desk")),
        placements.Event("join", ("coin", "key")),
    ),
    asked="coin",
    when=5,
    containers=("tin", "crate"),
    setting="study",
    actor="Ann",
)
TRACKING_PROOF = [
    "Step 1 takes the key to the tin.",
    "Step 2 takes the tin to the crate.",
    "Step 3 takes the key to the crate.",
    "Step 4 takes the crate to the shelf.",
    "Step 5 takes the coin to the crate.",
    "So after step 5, the coin is at the shelf.",
]


def test_each_action_moves_things_as_it_says():
    states = placements.history(TRACKING)
    assert [state["key"].holder for state in states] == ["desk", "tin", "tin", "crate", "crate", "crate"]
    assert [state["coin"].holder for state in states] == ["tin", "desk", "desk", "desk", "bench", "crate"]


def test_in_a_relay_each_thing_takes_the_place_that_the_next_had():
    state = placements.opening_state(TRACKING.start)
    moved = placements.after(state, placements.Event("trade", ("key", "coin", "crate")), 1)
    assert [moved[thing].holder for thing in ("key", "coin", "crate", "tin")] == ["tin", "bench", "desk", "shelf"]


def test_placements_are_checked():
    row = row_of("object_tracking", TRACKING, "shelf")
    assert rc.check_trace(row, "\n".join([*TRACKING_PROOF, "Answer: shelf"])).sound
    assert verdict(row, TRACKING_PROOF[2]) == "leap"
    assert verdict(row, "Step 4 takes the key to the shelf.") == "leap"
    assert verdict(row, *TRACKING_PROOF[:4], "Step 4 takes the key to the shelf.") == "valid"
    assert verdict(row, "Step 2 takes the key to the tin.") == "false"
    assert verdict(row, "After step 1, the key is on the desk.") == "false"


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        *[(reply, 1) for reply in ("Shelf", "the shelf", "On the **shelf**.", "The coin is on the shelf")],
        *[(reply, 1) for reply in ("in the crate on the shelf", "the shelf (in the crate)", r"\text{the shelf}")],
        *[(reply, 0) for reply in ("desk", "the crate", "shelf or desk", "not the shelf", "the desk on the shelf")],
        *[(reply, 0) for reply in ("under the shelf", "shelf, desk")],
    ],
)
def test_spellings_of_a_spot(reply, score):
    assert rc.score_answer(f"<answer>{reply}</answer>", row_of("object_tracking", TRACKING, "shelf")) == score


@pytest.mark.parametrize("level", [0, 5])
def test_tracking_agrees_with_a_plain_simulation(level):
    for problem, answer in generated("object_tracking", level):
        holder = dict(problem.start)
        for event in problem.events[: problem.when]:
            first, last = event.names[0], event.names[-1]
            if event.action == "rotate":
                onward = dict(zip(event.names, event.names[1:] + event.names[:1], strict=True))
                holder = {thing: onward.get(place, place) for thing, place in holder.items()}
            elif event.action == "trade":
                targets = [holder[thing] for thing in event.names]
                holder |= zip(event.names, targets[1:] + targets[:1], strict=True)
            else:
                holder[first] = {"insert": last, "join": holder[last], "unpack": holder.get(holder[first])}[
                    event.action
                ]
        place = problem.asked
        while place in holder:
            place = holder[place]
        assert place == answer


SCENE = beliefs.Scene(
    people=("Ann", "Bob", "Cy"),
    spots=("bench", "desk", "shelf"),
    start="desk",
    events=(
        beliefs.Event("leave", people=("Bob",)),
        beliefs.Event("move", "Ann", spots=("shelf",)),
        beliefs.Event("rotate", "Cy", spots=("desk", "shelf", "bench"), watcher="Bob"),
        beliefs.Event("tell", "Bob", people=("Cy",)),
    ),
    asked=("Ann", "Bob"),
)


@pytest.mark.parametrize(
    ("chain", "step", "spot"),
    [
        ("", 4, "bench"),
        ("Bob", 2, "desk"),
        ("Bob", 3, "shelf"),
        ("Ann Bob", 4, "desk"),
        ("Bob Ann", 4, "shelf"),
        ("Cy", 4, "shelf"),
        ("Cy Bob", 4, "shelf"),
        ("Ann Cy", 4, "bench"),
    ],
)
def test_beliefs_by_hand(chain, step, spot):
    assert beliefs.belief(SCENE, tuple(chain.split()), step) == spot


def test_thoughts_are_checked():
    row = row_of("belief_tracking", SCENE, "desk")
    proof = "Bob misses step 2.\nNobody knows that Bob sees step 3.\nAnn misses step 4.\nAnswer: on the desk"
    assert rc.check_trace(row, proof).sound
    assert verdict(row, "Bob misses step 3.") == "false"
    assert verdict(row, "After step 3, Bob thinks that it is on the shelf.") == "leap"
    assert verdict(row, "Bob misses step 2.", "After step 3, Bob thinks that it is on the shelf.") == "valid"
    assert verdict(row, "After step 3, Bob thinks it is on the bench.") == "false"


@pytest.mark.parametrize("level", [0, 5])
def test_beliefs_agree_with_a_table_of_every_chain(level):
    for scene, answer in generated("belief_tracking", level, 20):
        chains = [scene.asked, *[(person,) for person in scene.people]]
        held, inside = dict.fromkeys(chains, scene.start), set(scene.people)
        for event in scene.events:
            if not event.actor:
                inside ^= set(event.people)
            elif event.action == "tell":
                held |= {chain: held[event.actor,] for chain in held if set(chain) <= {event.actor, *event.people}}
            else:
                assert event.actor in inside and event.watcher not in inside
                for chain, spot in held.items():
                    if chain[0] in inside | {event.watcher} and set(chain[1:]) <= inside:
                        held[chain] = event.spots[0] if event.action == "move" else rotated(spot, event.spots)
        assert held[scene.asked] == answer


GATHERING = mentions.Gathering(
    mentions.Web(
        partners=((3, 4, 5, 0, 1, 2), (4, 5, 3, 2, 0, 1)),
        openers=(0, 1, 2),
        links=(mentions.Link(0, 0), mentions.Link(1, 1)),
        clues=(mentions.Clue(0, (0,)), mentions.Clue(1, (4,))),
        asked=2,
    ),
    names=("Ann", "Bea", "Eva", "Ian", "Leo", "Tom"),
    attributes={"job": ("vet", "chef", "poet") * 2, "town": ("Bath", "Cork", "York", "York", "Bath", "Cork")},
    verbs=("greeted", "thanked"),
    denied=("name",),
    garment="a hat",
    wearers=(1, 2),
    occasion="party",
)


def test_narrowing_is_checked():
    row = row_of("coreference", GATHERING, "Bea")
    proof = [
        "By description, the one who arrived first is Bea or Eva.",
        "By job, the one who was greeted is Leo or Tom.",
        "By description, the one who was greeted is Tom.",
        "The one who thanked someone is the one who was greeted.",
        "By town, the one who was thanked is Bea.",
    ]
    assert rc.check_trace(row, "\n".join([*proof, "Answer: bea"])).sound
    assert verdict(row, *proof[:3], proof[4]) == "leap"
    assert verdict(row, proof[2]) == "leap"
    assert verdict(row, "By description, the one who was greeted is Ian or Leo.") == "false"
    assert verdict(row, "The one who thanked someone is the one who arrived first.") == "false"


@pytest.mark.parametrize("level", [0, 5])
def test_one_reading_fits_the_values_and_every_clue_is_needed(level):
    for problem, answer in generated("coreference", level):
        web, values = problem.web, list(problem.attributes.values())
        stories = [[opener] for opener in web.openers]
        for link in web.links:
            own = values[link.attribute]
            stories = [
                [*people, other]
                for people in stories
                for other in range(len(own))
                if other != people[link.subject] and own[other] == own[people[link.subject]]
            ]
        fitting = [
            people
            for people in stories
            if people[web.clues[0].mention] in problem.wearers
            and all(people[clue.mention] not in clue.excluded for clue in web.clues[1:])
        ]
        assert [problem.names[people[web.asked]] for people in fitting] == [answer]
        dropped = Rng(answer).choice(web.clues)
        assert len(mentions.readings(web, [clue for clue in web.clues if clue != dropped])) > 1


def swaps_answer(text):
    """The letter of the option that the person asked about ends up with."""
    story, options = text.split("\nOptions:\n")
    opening, action = story.split("\n")
    start = {}
    for clause in re.split(r", (?:and )?", opening.split(": ", 1)[1].removesuffix(".")):
        person, thing = re.fullmatch(r"(\w+) (?:is playing|is dancing with|gets|has an?) (.+)", clause).groups()
        start[thing] = person
    pairs = re.findall(r"(?:First|Then|Finally), (\w+) and (\w+) ", action)
    events = tuple(placements.Event("rotate", pair) for pair in pairs)
    person = re.search(r"At the end of the \w+, (\w+)", action)[1]
    (letter,) = [
        letter
        for letter, thing in re.findall(r"(\(\w\)) (.+)", options)
        for problem in [placements.Tracking(tuple(start.values()), start, events, thing, len(events))]
        if placements.history(problem)[-1][thing].holder == person
    ]
    return letter


def test_every_swap_of_bbh(shared_data):
    rows = [row for row in records(shared_data / "bbh.jsonl.gz") if row["task"].startswith("tracking_shuffled")]
    assert len(rows) == 125
    assert [swaps_answer(row["input"]) for row in rows] == [row["target"] for row in rows]


def hi_tom_scene(story, question):
    """What happens in the room of the thing that is asked about."""
    thing = re.search(r"the (\w+) (?:is|really)", question)[1]
    sentences = re.findall(r"^\d+ (.+)", story, re.MULTILINE)
    people = tuple(re.findall(r"[A-Z]\w+", sentences[0]))
    events, room, latest, entrants = [beliefs.Event("leave", people=people)], None, None, ()
    for sentence in sentences:
        if found := re.fullmatch(r"(.+) entered the (\w+)\.", sentence):
            entrants, latest = tuple(re.findall(r"[A-Z]\w+", found[1])), found[2]
            if latest == room:
                events.append(beliefs.Event("enter", people=entrants))
        elif found := re.fullmatch(r"(\w+) exited the \w+\.", sentence):
            events.append(beliefs.Event("leave", people=(found[1],)))
        elif found := re.fullmatch(r"(?:The|\w+ moved the) (\w+) (?:is in|to) the (\w+)\.", sentence):
            if found[1] == thing:
                if latest != room:
                    room = latest
                    events.append(beliefs.Event("enter", people=entrants))
                events.append(beliefs.Event("move", spots=(found[2],)))
        else:
            assert re.search(r" (?:made no movements|likes|dislikes|lost his|saw a) ", sentence), sentence
    spots = tuple(sorted({event.spots[0] for event in events if event.spots}))
    return beliefs.Scene(people, spots, "nowhere", tuple(events), tuple(re.findall(r" ([A-Z]\w+)", question)))


def test_the_beliefs_of_hi_tom(shared_data):
    rows = records(shared_data / "beliefs.jsonl.gz")
    scenes = [hi_tom_scene(row["story"], row["question"]) for row in rows]
    assert [len(scene.asked) for scene in scenes] == [row["question_order"] for row in rows]
    answers = [beliefs.belief(scene, scene.asked, len(scene.events)) for scene in scenes]
    assert sum(answer == row["answer"] for answer, row in zip(answers, rows, strict=True)) >= 0.95 * 150
