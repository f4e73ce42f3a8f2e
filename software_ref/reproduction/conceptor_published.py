"""The figures that Chatterji's thesis prints."""

SPEAKERS = (24, 7)  # training and test: the men of dialect region 1
SNIPPETS = (79_553, 21_326)  # by section 2.1
LEAST_SIMILARITY = 0.625  # in Figure A.4

# Table 4.1, in percent: accuracy, and accuracy without h#.
ACCURACY = {
    "unbiased": (28.2, 21.9),
    "symbolic": (30.6, 23.5),
    "probabilistic": (30.6, 23.4),
    "fuzzy": (30.6, 23.5),
}

# Table 4.2, in the order of Figures 4.1 to 4.4.
GROUPS = {
    "open vowel": ("aa", "ae", "ah", "ao", "aw", "ax"),
    "nasal": ("em", "en", "m", "n", "ng", "nx"),
    "closed plosive": ("pcl", "bcl", "dcl", "tcl", "gcl", "kcl"),
    "sh-group": ("sh", "jh", "ch", "zh"),
}

# Section 4.2: the mean change that the three biases make, in snippets. Its "false positives" always
# cancel its true positives, as only false negatives can, so the two names are exchanged here.
OUTCOMES = ("true positives", "false negatives", "false positives", "true negatives")
GROUP_CHANGES = {
    "open vowel": (58, -58, 281, 1129),
    "nasal": (102, -102, 168, 71),
    "closed plosive": (-32, 32, 97, 193),
    "sh-group": (-29, 29, -282, -303),
}

# Table A.1: training and test snippets.
COUNTS = {
    "aa": (3817, 659), "ae": (6239, 780), "ah": (1769, 387), "ao": (3097, 689),
    "aw": (1110, 88), "ax": (1381, 227), "ax-h": (93, 17), "axr": (2156, 386),
    "ay": (3421, 623), "b": (118, 20), "bcl": (1028, 224), "ch": (651, 122),
    "d": (390, 55), "dcl": (2143, 265), "dh": (697, 119), "dx": (430, 87),
    "eh": (3175, 670), "el": (811, 147), "em": (131, 7), "en": (591, 33),
    "eng": (31, 0), "epi": (504, 103), "er": (1838, 410), "ey": (2740, 477),
    "f": (2366, 482), "g": (400, 65), "gcl": (852, 142), "h#": (19165, 3195),
    "hh": (509, 86), "hv": (660, 116), "ih": (3035, 523), "ix": (3428, 683),
    "iy": (4978, 944), "jh": (597, 93), "k": (1859, 266), "kcl": (2929, 347),
    "l": (2940, 573), "m": (1993, 360), "n": (2990, 383), "ng": (616, 106),
    "nx": (122, 33), "ow": (2766, 498), "oy": (1233, 207), "p": (826, 122),
    "pau": (2008, 341), "pcl": (1541, 167), "q": (1989, 318), "r": (3002, 515),
    "s": (8111, 1288), "sh": (2484, 369), "t": (1482, 279), "tcl": (2824, 411),
    "th": (599, 96), "uh": (379, 103), "uw": (844, 123), "ux": (1681, 273),
    "v": (1046, 183), "w": (1627, 354), "y": (1031, 186), "z": (2800, 483),
    "zh": (113, 13),
}  # fmt: skip
