"""A simple rule: a scene's place and time are the first common expressions of each."""

import re

from scant.schema import LOCATION, TIME

_PART = r"(?:morning|afternoon|evening|night|day)"
PATTERNS = {
    LOCATION: re.compile(
        r"\b(?i:in|into|at|on|to|entered|reached)\s+(?:the|a|an|his|her|my|their|our)\s+([a-z]+(?:-[a-z]+)*)"
    ),
    TIME: re.compile(
        rf"""\b( (?:(?:the\s+)?(?:next|following)|that|this|one|the)\s+{_PART} | to-?(?:night|day)
        | (?:after|before)\s+(?:breakfast|lunch|dinner|tea|supper) | \w+\s+o['’]clock
        | \w+\s+(?:minutes|hours?|days?|weeks?)\s+(?:later|after(?:wards?)?)
        | morning|afternoon|evening|night|midnight|noon|dawn|dusk|sunset|sunrise|twilight
        | (?:mon|tues|wednes|thurs|fri|satur|sun)day )\b""",
        re.VERBOSE | re.IGNORECASE,
    ),
}
REACH = 600  # characters from the scene's start
