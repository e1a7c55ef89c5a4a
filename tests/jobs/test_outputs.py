import errno

import pytest

from gumption.errors import GumptionError
from gumption.jobs.outputs import claim_output


def test_old_content_stays_until_the_new_is_published(tmp_path):
    (path := tmp_path / "out").write_text("old")
    (link := tmp_path / "link").symlink_to(path)
    with claim_output(link, overwrite=True) as output:
        with output.draft() as stream:
            stream.write(b"new")
        assert path.read_text() == "old"
        output.publish()
    assert path.read_text() == "new"
    assert sorted(tmp_path.iterdir()) == [link, path]


def test_a_second_run_is_refused_and_disturbs_nothing(tmp_path):
    with claim_output(tmp_path / "out") as output:
        with output.draft() as stream:
            stream.write(b"first")
        for _ in range(2):
            with pytest.raises(GumptionError, match="another run"), claim_output(tmp_path / "out"):
                pass
        output.publish()
    assert (tmp_path / "out").read_text() == "first"


def test_the_input_is_safe_under_any_name(tmp_path):
    (source := tmp_path / "in").write_text("mine")
    (alias := tmp_path / "alias").hardlink_to(source)
    with (
        pytest.raises(GumptionError, match="also the input"),
        claim_output(alias, inputs=[source], overwrite=True),
    ):
        pass


def test_a_full_disk_leaves_nothing_behind(tmp_path):
    message = "cannot write .*out: No space left"
    with (
        pytest.raises(GumptionError, match=message),
        claim_output(tmp_path / "out") as output,
        output.draft(),
    ):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(tmp_path.iterdir())
