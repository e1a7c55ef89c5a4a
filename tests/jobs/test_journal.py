import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.jobs.journal import Stage, open_journal

ITEMS = st.lists(st.sampled_from(["a", "A", "b", "1", "01", "1.0", "é", "a\0b"]), max_size=10)


def stage(calls, suffix=""):
    def compute(items):
        calls.extend(items)
        return [(item + suffix).encode() for item in items]

    return Stage({"suffix": suffix}, compute)


def interrupted(path, items, stages):
    with pytest.raises(KeyboardInterrupt), open_journal(path) as journal:
        journal.plan(items)
        journal.run(stages, batch_size=3)
        raise KeyboardInterrupt


@settings(derandomize=True, max_examples=25, deadline=None)
@given(before=ITEMS, after=ITEMS)
def test_nothing_is_computed_twice_whatever_the_input_becomes(tmp_path_factory, before, after):
    path, calls, reports = tmp_path_factory.mktemp("job") / "journal", [], []
    interrupted(path, before, [work := stage(calls)])
    with open_journal(path) as journal:
        total = journal.plan(after)
        resumed = journal.run([work], batch_size=3, progress=lambda *report: reports.append(report))
        assert list(journal.results(work)) == [item.encode() for item in dict.fromkeys(after)]
    assert calls == list(dict.fromkeys(before + after))
    assert (total, resumed) == (len(set(after)), len(set(before) & set(after)))
    assert (reports[0], reports[-1]) == ((resumed, total), (total, total))
    assert not path.exists()


def test_only_the_stage_with_new_settings_runs_again(tmp_path):
    interrupted(tmp_path / "journal", ["a"], [stage([], "1"), stage([], "2")])
    same, changed = [], []
    with open_journal(tmp_path / "journal") as journal:
        journal.plan(["a"])
        journal.run([stage(same, "1"), new := stage(changed, "3")], batch_size=3)
        assert (same, changed, journal.result(new, "a")) == ([], ["a"], b"a3")


def test_a_damaged_journal_is_named(tmp_path):
    (tmp_path / "journal").write_text("not a database" * 20)
    with pytest.raises(GumptionError, match=r"damaged.*delete it"), open_journal(tmp_path / "journal"):
        pass
