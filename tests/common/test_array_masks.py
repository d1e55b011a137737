"""The array functions read a mask as the commands do."""

import numpy as np
import pytest

import segassess
from tests.support import boxes

LABELS = boxes(np.s_[:12, :10], np.s_[20:, 12:])  # 120 and 240 pixels
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def painted(*colours):
    return np.array(colours, np.uint8)[LABELS]


def test_measure_takes_every_colour_as_an_object_when_told_to():
    areas = segassess.measure(painted(RED, GREEN, BLUE), features="area", mask_type="labels")["area"]
    assert sorted(areas) == [120, 240, 664]


def test_measure_keeps_white_as_a_class():
    table = segassess.measure(painted(WHITE, GREEN, BLUE), features="area", input_classes=3)
    assert dict(table.select("class", "area").rows()) == {255: 664, 0x100FF00: 120, 0x10000FF: 240}


def test_measure_refuses_to_cut_classes():
    with pytest.raises(segassess.InputError, match="cannot hold classes"):
        segassess.measure(LABELS / 2, features="area", threshold=0.4, input_classes=2)


def test_parseg_obeys_the_mask_type():
    table = segassess.parseg(LABELS, [painted(RED, GREEN, BLUE)], mask_type="labels")
    assert table["note"].to_list() == ["all foreground"]


def test_channels_last_are_named_as_the_cause_of_a_mismatch():
    image = np.ones((32, 32, 5)) * np.arange(5)
    with pytest.raises(segassess.InputError, match="--axes YXC"):
        segassess.measure(LABELS, image)
    assert segassess.measure(LABELS, image, "mean_intensity", axes="YXC").row(0) == (1, 0, 1, 2, 3, 4)


VOLUME = np.stack([LABELS, LABELS * 0, LABELS.T])[:, :, 5:]


@pytest.mark.parametrize("axes", ["CZYX", "ZCYX", "XYZC"])
def test_masks_come_back_with_the_axes_of_a_4d_array(axes):
    def stored(pixels, letters):
        return pixels.transpose([letters.index(letter) for letter in axes if letter in letters])

    stack, expected = stored(np.stack([VOLUME * 0, VOLUME]), "CZYX"), stored(VOLUME, "ZYX")
    with pytest.raises(segassess.InputError, match=r"--axes|--channel"):
        segassess.threshold(stack)
    assert np.array_equal(segassess.threshold(stack > 0, axes=axes, channel=1), expected > 0)
    assert np.array_equal(segassess.cleanup(stack, axes=axes, mask_channel=1, remove_below=2), expected)
    assert np.array_equal(segassess.staple([stack] * 3, axes=axes, mask_channel=1).mask, expected > 0)
    assert segassess.parseg(stack, [stack], axes=axes, channel=1, mask_channel=1, repeats=2)["score"][0] == 1


def test_only_the_channel_axis_is_dropped():
    assert segassess.threshold(painted(RED, WHITE, WHITE)[None]).shape == (1, 32, 32)
    assert segassess.cleanup(VOLUME.T, axes="XYZ", dilate=1).shape == VOLUME.T.shape  # not taken for RGB


def test_cleanup_cuts_a_probability_map():
    np.testing.assert_array_equal(segassess.cleanup(LABELS / 2, threshold=0.4), LABELS > 0, strict=True)
