import dspy
from dspy.utils import DummyLM

from triplecheck.dspy import ProofMetric


def example(talks, answer="2"):
    return dspy.Example(problem=talks.problem, answer=answer).with_inputs("problem")


def test_an_evaluation_gets_scores_and_feedback(talks):
    graphs = [talks.faithful, talks.incomplete, talks.asserted, talks.faithful]
    examples = [example(talks, answer) for answer in "2221"]
    with dspy.context(lm=DummyLM([{"graph": graph} for graph in graphs])):
        result = dspy.Evaluate(devset=examples, metric=ProofMetric(), num_threads=1)(dspy.Predict("problem -> graph"))
    assert result.score == 25
    feedback = [outcome.feedback for _, _, outcome in result.results]
    assert "does not settle" in feedback[1] and "In doubt" in feedback[2] and "but the answer is 1" in feedback[3]


def test_bootstrapping_keeps_only_proofs(talks):
    with dspy.context(lm=DummyLM([{"graph": talks.asserted}, {"graph": talks.faithful}])):
        optimiser = dspy.BootstrapFewShot(metric=ProofMetric(), max_labeled_demos=0)
        program = optimiser.compile(dspy.Predict("problem -> graph"), trainset=[example(talks), example(talks)])
    assert [demo.graph for demo in program.demos] == [talks.faithful]


def test_gepa_takes_the_feedback(talks):
    reflection = DummyLM([{"instruction": "Write every sentence down."}] * 9)
    optimiser = dspy.GEPA(
        metric=ProofMetric(), reflection_lm=reflection, max_metric_calls=3, reflection_minibatch_size=1
    )
    with dspy.context(lm=DummyLM([{"graph": talks.incomplete}] * 20)):
        optimiser.compile(dspy.Predict("problem -> graph"), trainset=[example(talks)])
    assert "does not settle" in str(reflection.history)
