"""Estimate the chance that each key is wrong, from the answers of models that did not see it.

Counting the models that disagree mostly finds hard questions. So we fit a small model of how answers come about:

- Each item has one true answer and one difficulty. Some subjects have more hard items than others.
- Each model has a skill, which is higher when it says that it is certain.
- Models that are wrong tend to fall for the same wrong option.
- A key is the true answer, except at a rate that depends on its source and its subject.

The rates, skills and difficulties are learned from the answers themselves, by expectation-maximisation. When models
agree against the key in a subject that they otherwise find easy, the key is the likelier fault.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Whole = NDArray[np.int64]
Real = NDArray[np.float64]

ROUNDS = 25
# How much an item's difficulty adds to the log odds of a right answer, and how common each is before we look.
EASE = np.array([-3.0, -1.5, 0.0, 1.5, 3.0])
USUAL_EASE = np.array([0.05, 0.1, 0.15, 0.2, 0.5])
# The share of wrong answers that go to the item's one tempting option.
TEMPTED = 0.7
# The share of wrong keys that studies of exam benchmarks find.
USUAL_RATE = 0.03
# How much evidence it takes to move an estimate from its usual value: in items, in wrong keys, and in answers.
EASE_WEIGHT, RATE_WEIGHT, SKILL_WEIGHT = 3.0, 0.5, 2.0
HIGHEST_RATE = 0.6


@dataclass(frozen=True)
class RaterAnswers:
    """Items and the answers that they got. Options, raters, sources and subjects are numbered from 0."""

    # One entry for each item.
    key: Whole
    option_count: Whole
    source: Whole
    subject: Whole
    # One entry for each answer. A rater is one model at one level of confidence.
    item: Whole
    rater: Whole
    choice: Whole
    # One entry for each rater: the log odds of a right answer that we expect of it before we look.
    usual_skill: Real


def estimate_wrong_keys(answers: RaterAnswers) -> Real:
    """For each item, the chance that its key is not the true answer."""
    count = len(answers.key)
    rows, keyed = np.arange(count), answers.key
    temptation = _weigh_wrong_answers(answers)
    skill, rate = answers.usual_skill.copy(), np.full(count, USUAL_RATE)
    ease = np.tile(USUAL_EASE, (count, 1))
    for _ in range(ROUNDS):
        prior = np.repeat((rate / (answers.option_count - 1))[:, None], temptation.shape[1], axis=1)
        prior[rows, keyed] = 1 - rate
        # Axes: item, true answer, difficulty.
        belief = _weigh_right_answers(answers, skill, temptation.shape[1])
        belief += (temptation + np.log(prior))[:, :, None] + np.log(ease)[:, None, :]
        belief = np.exp(belief - belief.max(axis=(1, 2), keepdims=True))
        belief /= belief.sum(axis=(1, 2), keepdims=True)

        wrong: Real = np.clip(1 - belief[rows, keyed].sum(axis=1), 0, 1)
        difficulty = belief.sum(axis=1)
        rate = _learn_rates(wrong, answers)
        ease = _learn_ease(difficulty, answers.subject)
        skill = _learn_skill(skill, belief[answers.item, answers.choice].sum(axis=1), difficulty, answers)
    return wrong


def _weigh_wrong_answers(answers: RaterAnswers) -> Real:
    """For each item and true answer, the log chance that the other answers fall as they did."""
    places = int(answers.option_count.max())
    votes = _add_up(answers.item * places + answers.choice, None, len(answers.key) * places).reshape(-1, places)
    others = (answers.option_count - 1)[:, None]
    exists = np.arange(places) < answers.option_count[:, None]
    stray = (1 - TEMPTED) / others
    # If an option is the tempting one, each vote for it is this much likelier than a stray vote.
    pull = np.where(exists, votes * np.log1p(TEMPTED / stray), -np.inf)
    any_other = np.logaddexp.reduce(np.where(np.eye(places, dtype=bool), -np.inf, pull[:, None, :]), axis=2)
    strays = (votes.sum(axis=1, keepdims=True) - votes) * np.log(stray)
    return np.where(exists, any_other + strays, -np.inf)


def _weigh_right_answers(answers: RaterAnswers, skill: Real, places: int) -> Real:
    """For each item, true answer and difficulty, the log chance that just these raters were right."""
    count, odds = len(answers.key), skill[:, None] + EASE
    all_wrong = _add_up_columns(answers.item, -np.logaddexp(0, odds)[answers.rater], count)
    gain = _add_up_columns(answers.item * places + answers.choice, odds[answers.rater], count * places)
    return gain.reshape(count, places, -1) + all_wrong[:, None, :]


def _learn_rates(wrong: Real, answers: RaterAnswers) -> Real:
    """Each item's rate of wrong keys: the usual one, scaled by how its source and then its subject have done."""
    # Few models cannot tell a wrong key from a hard item, so the overall rate stays near the usual one.
    rate = np.full(len(wrong), wrong.mean() + 1e-9)
    for group in (answers.source, answers.subject):
        rate *= ((_add_up(group, wrong) + RATE_WEIGHT) / (_add_up(group, rate) + RATE_WEIGHT))[group]
    rate *= (USUAL_RATE + rate.mean()) / 2 / rate.mean()
    return rate.clip(max=HIGHEST_RATE)


def _learn_ease(difficulty: Real, subject: Whole) -> Real:
    """For each item, how common each difficulty is in its subject."""
    overall = (difficulty.sum(axis=0) + EASE_WEIGHT * USUAL_EASE) / (len(subject) + EASE_WEIGHT)
    counts = _add_up_columns(subject, difficulty, 0) + EASE_WEIGHT * overall
    shares: Real = counts / counts.sum(axis=1, keepdims=True)
    return shares[subject]


def _learn_skill(skill: Real, right: Real, difficulty: Real, answers: RaterAnswers) -> Real:
    """One step of Newton's method. `right` is the chance that each answer is the true one."""
    chance = (1 / (1 + np.exp(-skill[:, None] - EASE)))[answers.rater]
    weighted = difficulty[answers.item] * chance
    surprise = _add_up(answers.rater, right - weighted.sum(axis=1), len(skill))
    certainty = _add_up(answers.rater, (weighted * (1 - chance)).sum(axis=1), len(skill))
    step = (surprise - SKILL_WEIGHT * (skill - answers.usual_skill)) / (certainty + SKILL_WEIGHT)
    return skill + np.clip(step, -1, 1)


def _add_up(groups: Whole, values: Real | None, size: int = 0) -> Real:
    return np.bincount(groups, values, size).astype(np.float64)


def _add_up_columns(groups: Whole, values: Real, size: int) -> Real:
    return np.stack([_add_up(groups, column, size) for column in values.T], axis=1)
