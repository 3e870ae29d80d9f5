"""Everything about a picture but the marking that it is drawn over."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from bcct_app.clinical.landmarks import SIDES

Lab = tuple[float, float, float]

# Bands of the skin's L*, each from its first number up to its second.
TONES = {"very dark": (25, 36), "dark": (36, 47), "medium": (47, 58), "light": (58, 69)}
TONES["very light"] = (69, 80)

INKS: dict[str, Lab] = {
    "black": (10, 0, -1),
    "blue": (28, 12, -42),
    "violet": (28, 32, -34),
    "green": (42, -34, 12),
    "red": (42, 56, 32),
    "white": (90, 0, 2),
}
_BACKDROPS: tuple[Lab, ...] = (
    *((45, 2, -34), (72, -6, -16), (46, -26, 4)),  # Drapes.
    *((86, 0, 3), (58, 0, 0), (10, 0, 0), (76, 4, 16)),  # Walls, and a dark room.
)
_SIZES = ((800, 600), (1000, 750), (1000, 750), (900, 1200), (1280, 853), (1600, 1200))
# A person could not find a mark that is closer than this to the skin's colour.
_LEAST_INK_CONTRAST = 30


class View(Enum):
    FRONT = auto()
    SIDE = auto()
    WALL = auto()
    HALF = auto()  # From the front, with one breast out of the frame.


@dataclass(frozen=True)
class Ink:
    """The marks at the notch and the scale mark."""

    shape: str = "dot"  # Or "cross" or "sticker".
    colour: Lab = INKS["blue"]
    across_cm: float = 0.7


@dataclass(frozen=True)
class Shift:
    """A change in the colour of one breast."""

    lab: Lab
    side: str = "image_right"
    spread_cm: float = 0.5  # How far beyond the outline it reaches before it fades.


@dataclass(frozen=True)
class Scar:
    lab: Lab = (-9, 8, 0)  # Its difference from the skin that it lies on.
    side: str = "image_right"
    width_cm: float = 0.35


@dataclass(frozen=True)
class Conditions:
    """By default: a light-skinned torso with ink dots, in even light. Right is the picture's."""

    seed: int = 0
    view: View = View.FRONT

    skin: Lab = (64, 11, 17)
    mottling: float = 0.02  # The standard deviation of reflectance, as a share of it.
    areola_cm: float = 4  # Across.
    areola_contrast: float = 1  # 1 is about a fifth darker in L*, and redder.
    missing_nipple: str | None = None  # A side, which then has no areola either.
    moles: int = 0
    navel: bool = True
    ink: Ink | None = Ink()
    shift: Shift | None = None
    scar: Scar | None = None

    arm_gap_cm: float = 4  # Beside the breast. At 0 or less the arm touches it.
    fullness: float = 1  # How far the breasts stand out.
    fold_cm: float = 1  # How far they overhang. At 0 they cast almost no shadow.

    backdrop: Lab = (55, -2, -26)
    light_elevation: float = 25  # Of the main light, in degrees above the camera.
    ambient: float = 0.35  # The share of the light that comes from all around.
    side_light: float = 0  # A second light, as a multiple of the first. From the right if positive.
    side_angle: float = 60  # In degrees from the camera.
    side_warmth: float = 0  # Its colour, from -1 for a window to 1 for a lamp.
    falloff: float = 0  # The log of the light's ratio over 20 cm, rising to the right.
    falloff_down: float = 0.05  # The same, rising upwards.
    shadow: float = 0  # The share of light lost to a shadow over the right, or left if negative.
    glare: float = 0.02  # The brightest highlight, where white is 1.
    exposure: float = 1  # At 1, the median of the breasts' skin shows its own colour.

    size: tuple[int, int] = (1000, 750)
    above_cm: float = 6  # The least that is seen above the notch,
    below_cm: float = 10  # and below the breasts and the scale mark.
    off_centre_cm: float = 0
    tilt_degrees: float = 0  # Clockwise. The true marking turns with the picture.
    blur_cm: float = 0.03
    noise: float = 1.5  # In levels out of 255.
    quality: int = 90

    @property
    def tone(self) -> str:
        for name, (_, lightest) in TONES.items():
            if self.skin[0] < lightest:
                return name
        return "very light"


def hard_conditions(seed: int) -> Conditions:
    """A frontal picture that a person could still mark. Successive seeds take the tones in turn.

    It has no shift and no scar, and has ink seven times in ten: use `dataclasses.replace`.
    """
    random = np.random.default_rng(seed)
    between = random.uniform
    skin = _skin(random, list(TONES)[seed % len(TONES)])
    towards = float(random.choice([-1, 1]))
    return Conditions(
        seed=seed,
        skin=skin,
        mottling=between(0.01, 0.05),
        areola_cm=random.triangular(2, 4, 8),
        areola_contrast=between(0.5, 1.5),
        missing_nipple=str(random.choice(list(SIDES))) if random.random() < 0.03 else None,
        moles=int(random.integers(0, 16)),
        navel=random.random() < 0.9,
        ink=_ink(random, skin) if random.random() < 0.7 else None,
        arm_gap_cm=between(-2.5, 7),
        fullness=between(0.6, 1.25),
        fold_cm=between(0.1, 1.8),
        backdrop=_backdrop(random, skin),
        light_elevation=between(5, 40),
        ambient=between(0.2, 0.55),
        side_light=towards * random.triangular(0, 0, 1.5),
        side_angle=between(35, 80),
        side_warmth=between(-1, 1),
        falloff=towards * random.triangular(0, 0, 0.25),
        falloff_down=between(-0.05, 0.25),
        shadow=-towards * between(0.15, 0.4) if random.random() < 0.08 else 0,
        glare=random.triangular(0, 0, 0.2),
        exposure=between(0.85, 1.1),
        size=_SIZES[random.integers(len(_SIZES))],
        above_cm=between(3, 9),
        below_cm=between(3, 20),
        off_centre_cm=between(-4, 4),
        tilt_degrees=random.normal(0, 1.2),
        blur_cm=random.triangular(0.01, 0.02, 0.12),
        noise=between(0.5, 5),
        quality=int(random.integers(55, 96)),
    )


def _skin(random: np.random.Generator, tone: str) -> Lab:
    lightness = random.uniform(*TONES[tone])
    # Skin is most colourful in the middle of its range.
    chroma = 1 - 0.4 * ((lightness - 54) / 28) ** 2
    return lightness, chroma * random.uniform(8, 16), chroma * random.uniform(13, 24)


def _backdrop(random: np.random.Generator, skin: Lab) -> Lab:
    is_like_skin = random.random() < 0.15
    if is_like_skin:
        lighter = random.choice([-1, 1]) * random.uniform(6, 14)
        return skin[0] + lighter, skin[1] - random.uniform(0, 5), skin[2] + random.uniform(-3, 4)
    return _BACKDROPS[random.integers(len(_BACKDROPS))]


def _ink(random: np.random.Generator, skin: Lab) -> Ink:
    visible = []
    for colour in INKS.values():
        if np.linalg.norm(np.subtract(colour, skin)) > _LEAST_INK_CONTRAST:
            visible.append(colour)
    widths_cm = {"dot": (0.4, 0.9), "cross": (0.9, 1.8), "sticker": (0.8, 1.6)}
    shape = str(random.choice(list(widths_cm)))
    return Ink(shape, visible[random.integers(len(visible))], random.uniform(*widths_cm[shape]))
