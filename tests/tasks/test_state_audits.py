"""The state auditors on stories worked by hand, and what the stories must not give away."""

import re

import pytest

import reasoning_core as rc
from reasoning_core.core.errors import Unreadable
from reasoning_core.generation import get_source
from reasoning_core.tasks.state.beliefs import thoughts

state = pytest.importorskip("reasoning_core.audit.state")

SPYING = """Ann, Bob and Cy are in the hall and hide the key in the box on the desk.\
 The bench, desk and rug hold matching closed boxes.
1. Ann leaves.
2. Cy swaps the boxes on the desk and the rug. Ann watches this scene from outside, unnoticed.
Those present see each step and each other. As all know, people go only by what they witness.
At the end, where does {} the key is?"""


@pytest.mark.parametrize(("chain", "spot"), [("Ann think Bob thinks", "rug"), ("Bob think Ann thinks", "desk")])
def test_only_a_spy_knows_of_the_spying(chain, spot):
    accepted = [other for other in ("bench", "desk", "rug") if state.belief_tracking(SPYING.format(chain), other)]
    assert accepted == [spot]


def test_a_referent_must_be_forced():
    prompt = """At a gala, the women (job, town) were Ann (vet, York), Bea (poet, Bath).\
 The men were Cy (poet, York), Dan (vet, Bath). Only Ann and Cy wore a hat.
A pronoun means the last person of its gender. {} He met the woman who shares his job. Who was met?"""
    assert state.coreference(prompt.format("Someone wearing a hat arrived first."), "Bea")
    assert not state.coreference(prompt.format("Someone arrived first."), "Bea")


def test_comings_and_goings_look_the_same_whoever_misses_an_event():
    for index in range(30):
        prompt = rc.generate("belief_tracking", 2, index=index, variant="plain")["prompt"]
        steps = re.findall(r"(?m)^\d+\. (.*)", prompt)
        assert re.fullmatch(r"\w+ and \w+ (leave|exit|step out|walk out)\.", steps[0])
        assert all(re.fullmatch(r"\w+ (returns|comes back|comes in|walks in)\.", step) for step in steps[2::3])
        assert all(re.fullmatch(r"\w+ (leaves|exits|steps out|walks out)\.", step) for step in steps[3::3])


def test_a_rule_about_another_room_is_refused():
    prompt = SPYING.format("Ann think Bob thinks")
    rule = "Those present see each step and each other."
    assert state.belief_tracking(prompt.replace(rule, "In the hall, one sees every event and everyone present."), "rug")
    with pytest.raises(Unreadable, match="room"):
        state.belief_tracking(prompt.replace(rule, "In the shed, one sees every event and everyone present."), "rug")


def test_the_first_event_of_a_tellers_short_past_counts():
    for index in range(20):
        scene = get_source("belief_tracking.telling", 3, 0, "train").solve(index).problem
        assert not thoughts(scene, scene.asked, len(scene.events))[0].left_out
