"""What English does with names: titles, and the words that stand around them."""

from typing import NamedTuple


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


class Lexicon(NamedTuple):
    """What training learns about words, each in small letters."""

    words: list[str]
    """Those that have a vector in the network."""
    common: frozenset[str]
    """A capital letter at the start of a sentence does not make these names."""
    nouns: frozenset[str]
    """Those that stand for characters, such as `landlady`."""


MISTERS = _words("mr mister monsieur herr signor señor senor don mars massa mester")
WIVES = _words("mrs madame madam mme frau signora señora senora widow dame missus mis")
MISSES = _words("miss ms mademoiselle mlle fräulein fraulein signorina señorita senorita mistress missy")
NOBLES = _words("sir lord lady master")
KIN = _words(
    "aunt auntie aunty uncle cousin mother father brother sister grandfather grandmother granny grandma "
    "grandpa mamma mama papa ma pa mammy daddy"
)
RANKS = _words(
    "dr doctor doc professor captain colonel major general admiral lieutenant sergeant corporal commander "
    "inspector constable detective superintendent officer judge squire parson reverend bishop deacon dean "
    "king queen prince princess duke duchess count countess baron baroness earl marquis marquise comte "
    "comtesse vicomte senator governor president sheriff marshal nurse farmer citizen chief "
    "citoyen comrade private archdeacon archbishop canon cardinal vicar rector pastor abbé abbe friar mayor "
    "alderman commissioner commodore brigadier ensign cadet viscount chevalier emperor empress"
)
TITLE_KINDS = (MISTERS, WIVES, MISSES, NOBLES, KIN, RANKS)
TITLES = frozenset().union(*TITLE_KINDS)
TITLES_ALONE = RANKS | _words("mademoiselle fräulein fraulein signorina")
"""A book may call somebody by one of these and nothing more."""
ENDEARMENTS = _words("poor dear dearest")
EPITHETS = ENDEARMENTS | _words("old young little good big")
SHORT_TITLES = {
    "mister": "mr",
    "doctor": "dr",
    "capt": "captain",
    "cap'n": "captain",
    "col": "colonel",
    "gen": "general",
    "lieut": "lieutenant",
    "lt": "lieutenant",
    "sgt": "sergeant",
    "prof": "professor",
    "rev": "reverend",
    "mme": "madame",
    "mlle": "mademoiselle",
}
MALE = MISTERS | _words(
    "sir lord master uncle father brother grandfather grandpa papa pa daddy king prince duke count baron "
    "earl marquis comte vicomte squire parson man men boy boys gentleman gentlemen husband son lad landlord"
)
FEMALE = (WIVES | MISSES) | _words(
    "lady aunt auntie aunty mother sister grandmother granny grandma mamma mama ma mammy queen princess "
    "duchess countess baroness marquise comtesse woman women girl girls ladies wife daughter maid landlady"
)
PARTICLES = _words("de du van von der da di del la le st saint")
PLACES = _words(
    "street road square place house lodge court abbey castle manor farm cottage grange hills heights river "
    "bay island valley mountain mountains creek city town county gardens inn hotel college school station "
    "bridge avenue row terrace club company ranch arms sea"
)
PLACES_OR_SURNAMES = _words("lane park hall hill lake church forest moor day")
NOBODY = _words(
    "god gods lord christ jesus heaven heavens providence almighty jove gad gosh golly lor lawd allah dieu "
    "gott mon hell satan christmas easter monday tuesday wednesday thursday friday saturday sunday january "
    "february july september october november december "
    "english french british irish scotch scottish welsh dutch spanish portuguese swiss swedish danish polish "
    "turkish jewish chinese japanese latin "
    "sir sirs madam ma'am mum miss mr mrs monsieur"
)
"""On their own, these name no character: gods, oaths, dates, nations and forms of address."""

HE, SHE = _words("he his him himself"), _words("she her herself hers")
FIRST_PERSON, WE = _words("i me my mine myself"), _words("we us our ourselves")
THEY, YOU = _words("they them their themselves"), _words("you your yourself thou thee thy")
PRONOUNS = HE | SHE | FIRST_PERSON | WE | THEY | YOU | _words("it its itself")
OWNERS = _words("my his her their our your")
DETERMINERS = OWNERS | _words("the a an this that these those some two three four several other another")
PREPOSITIONS = _words("in at into from near through across towards toward on")
SMALL_WORDS = (PRONOUNS | DETERMINERS | PREPOSITIONS) | _words(
    "and but or nor so yet for if as when while then now there here where what who whom whose which why how "
    "of to by with without after before not no yes oh ah o well is are was were be am do does did has have "
    "had shall should would could can must let all any every such only even just though although because"
)
NOT_NOUNS = _words(
    "other others latter former one two three four first second third rest both all each "
    "figure figures village day night morning evening year world sun moon earth ship boat"
)
"""They may seem to stand for people, and say nothing of who those are."""
SLURS = _words("nigger niggers negro negroes darky darkies")
"""A book may call somebody so, and a list of its characters does not."""
SAYING = _words(
    "said says say cried asked answered replied returned exclaimed continued added observed remarked "
    "whispered murmured muttered shouted called repeated inquired enquired demanded began resumed rejoined "
    "interrupted declared suggested retorted responded explained protested admitted agreed insisted urged "
    "growled snapped gasped sighed laughed pursued interposed ejaculated stammered panted announced"
)
