"""What profrt-report makes of recorded profiles: old ones, and ones that were cut or corrupted on their way."""

import pytest
from support import ROOT


@pytest.fixture(scope="module")
def recorded(module_tree):
    # Long enough for samples to outweigh the vDSO's image, which is in the file if one lands there.
    module_tree.profile(module_tree.build("tests/programs/integrations/spin.c"), 400)
    (file,) = (module_tree.folder / "profrt-out").glob("*.profrt")
    return file.read_bytes(), module_tree.folded()


def with_middle(content, filler):
    middle = len(content) // 2
    return content[:middle] + filler + content[middle + len(filler) :]


DAMAGE = {
    "cut": (lambda content: content[: len(content) * 3 // 4], "is cut short"),
    "overwritten": (lambda content: with_middle(content, b"not a sample"), "is damaged"),
    "zeroed": (lambda content: content[:-256] + bytes(256), "is damaged"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_the_report_has_what_is_whole_and_warns_of_the_rest(tree, recorded, kind):
    content, whole = recorded
    damage, warning = DAMAGE[kind]
    (tree.folder / "spin.profrt").write_bytes(damage(content))
    assert f"spin.profrt {warning}" in tree.report("spin.profrt").stderr

    folded = tree.folded("spin.profrt")
    allowed = [["[unsampled]"], ["[incomplete: damaged file]"], *(frames for frames, _ in whole.stacks)]
    assert [frames for frames, _ in folded.stacks if frames not in allowed] == []
    assert folded.share_under("^hot_leaf$") > 0.1
    assert folded.total == pytest.approx(whole.total, rel=0.05)


@pytest.mark.parametrize(("mode", "total"), [("cpu", 70_769), ("wall", 88_448), ("heap", 7_200_320)])
def test_profiles_of_version_1_open_whole_without_their_binaries(tree, mode, total):
    file = ROOT / f"tests/profiles/v1-{mode}.profrt"
    assert "damaged" not in tree.report(file).stderr
    folded = tree.folded(file)
    assert folded.whole_share() == 1
    assert folded.total == pytest.approx(total, abs=len(folded.stacks))
