import numpy as np

from bcct_app.photographs.drawings import Breast, Figure, pixel


def test_a_drawing_is_labelled_between_the_notch_and_the_breasts_where_no_crop_loses_it():
    (left, top), (right, bottom) = pixel((-14, 2)), pixel((14, 10))
    chest = Figure(Breast(), Breast()).draw().crop((left, top, right, bottom))
    assert (np.asarray(chest.convert("L")) < 100).sum() > 100
