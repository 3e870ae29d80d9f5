"""A torso that is one flat colour, painted on in CIELAB. It shares nothing with the shaded ones."""

import numpy as np
import shapely
from PIL import Image
from skimage.color import lab2rgb

from bcct_app.clinical.asymmetry import curve
from bcct_app.clinical.landmarks import SIDES, clean_marking
from bcct_app.imaging.colour import measure_colours
from bcct_app.imaging.pixels import Pixels
from benchmarks._torsos import INVENTED

NOTCH = (20, 4)
SIZE_CM = 40


class FlatTorso:
    """Lengths are in cm from the notch. Paint on `lab`, then `measure`."""

    def __init__(self, skin=(60, 12, 18), per_cm=8, areola_radius=2):
        self.per_cm = per_cm
        along = (np.arange(SIZE_CM * per_cm) + 0.5) / per_cm
        self.x, self.y = np.meshgrid(along - NOTCH[0], along - NOTCH[1])
        self.lab = np.random.default_rng(0).normal(skin, 0.7, (*self.x.shape, 3)).astype("f4")
        for side in SIDES:
            self.lab[self.near([INVENTED[f"{side}_nipple"]] * 2, areola_radius)] += (-10, 6, -1)

    def breast(self, side="image_right", spread=0):
        return self._in(shapely.Polygon(curve(INVENTED[f"{side}_contour"])).buffer(spread))

    def near(self, line, radius):
        return self._in(shapely.LineString(line).buffer(radius))

    def pixels(self, points):
        return (np.add(points, NOTCH) * self.per_cm).tolist()

    def measure(self, **changes):
        """Changes to the marking are in cm too, and None takes a point out."""
        points = {name: value for name, value in (INVENTED | changes).items() if value is not None}
        del points["scale_cm"]
        marking = clean_marking({name: self.pixels(value) for name, value in points.items()})
        image = Image.fromarray((255 * lab2rgb(self.lab)).round().astype(np.uint8))
        return measure_colours(Pixels(image, image.size), marking)

    def shows(self, rings, point):
        """Whether a point is filled by the even-odd rule."""
        inside = [shapely.contains_xy(shapely.Polygon(ring), *self.pixels(point)) for ring in rings]
        return sum(inside) % 2 == 1

    def _in(self, region):
        return shapely.contains_xy(region, self.x, self.y)
