"""What the checks know of English. Other languages are compared word for word."""


def _words(text: str) -> list[str]:
    return text.split()


FUNCTION_WORDS = frozenset(
    _words("""
    a about according across actually after again against ago all almost along already also although always
    am among an and another any approximately are aren around as at based be because been before being below
    between both but by can cannot could couldn current currently did didn do does doesn doing don done down
    due during each either else even ever every for from further get gets given got had has hasn have having
    he her here him his how however i if in include includes including indeed information into is isn it its
    itself just known let like made make makes many may me might more most much must my nearly neither no
    nor not now of off on once only onto or other our out over overall own per please provided really result
    results roughly said same say says search several shall she should since so some source sources
    specifically states still such than that the their them then there therefore these they this those
    though through thus to too total under until up upon us use used uses using very via was wasn we well
    were what when where whether which while who whom whose why will with within without would yes yet you
    your
    """)
)

MONTHS = _words("january february march april may june july august september october november december")

_COUNTING = _words("one two three four five six seven eight nine ten eleven twelve")
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
NUMBERS = {word: str(n) for n, word in enumerate(_COUNTING, 1)} | {
    word: str(10 * n) for n, word in enumerate(_TENS, 2)
}

# Words that any paraphrase may bring in. That no source has one says nothing against a sentence.
LIGHT_WORDS = frozenset(
    _words("""
    able additionally amount answer appear article available average became become began begin big call came
    capacity cause closest come consist date day describe detail exactly expect fact famous find first
    follow found frame full gave give go goes going gone good happen held high hold important instead
    involve keep kept kind large last later least less likely little long look lot low main maximum mean
    measure mention minimum name near need new newer normal note number offer often old one particular
    people percent person place point provide put question reach reason receive recent refer remain report
    require run schedule see seem set show size small something stand start state suggest take taken tell
    text thing time took try turn type typical usual valid value version want way went work year
    """)
)

# Each line is one word to the checks.
SYNONYMS = [
    *([month, month[:3]] for month in MONTHS),
    *map(
        _words,
        """
        cost price fee fare ticket charge pay paid
        latest newest
        buy bought purchase acquire
        sell sold
        build built construct manufacture produce create develop
        write wrote written author
        win won winner beat defeat victory
        lose lost
        rise rose risen increase jump grow grew climb gain
        fall fell fallen decrease drop decline reduce
        end finish close shut stop
        leave left depart
        allow permit
        resign quit
        fire sack dismiss
        attend attendance crowd spectator audience
        employee staff worker workforce job
        company firm business
        film movie
        book novel
        study trial research
        share stock
        home house
        trip journey
        outage incident downtime
        child children kid
        weigh weight heavy
        screen display
        lawyer attorney
        prison jail
        discover uncover
        eat feed
        born birth birthplace
        die died death dead
        ban banned prohibit forbid
        licence license
        metre meter
        centre center
        colour color
        """.strip().splitlines(),
    ),
]

# What a source tells without the word: a pattern, and the words that it stands for.
IMPLIED = {
    r"[$£€¥₹]|\b(?:dollars?|euros?|pounds?|free)\b": "cost",
    r"\d ?(?:k?g|lbs?|tonnes?)\b": "weigh",
    r"°|\bdegrees\b": "temperature degrees weather",
    r"\d \w++ (?:street|road|avenue|lane|square)\b": "address",
    r"\bchief executive\b": "CEO",
    r"\bCEO\b": "chief executive officer",
    r"\b(?:released?|announc\w+|now available)\b": "latest release",
}
