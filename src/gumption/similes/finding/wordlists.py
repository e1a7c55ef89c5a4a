"""The closed sets of words that the patterns and the component rules consult."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SUBJECTS = _set("i he she we they")
PEOPLE = SUBJECTS | _set("you u thou me him her us them")
RELATIVES = _set("who which that")
TIMES = _set("""time times moment while end first last once present day days night morning evening noon today
    yesterday minute minutes hour hours week weeks month months year years instant way""")

# "As soon as", "such as" and "known as" state no property.
NO_PROPERTY = _set("""soon well much many far little few often early late such same just only even so long
    known regarded described used seen served exactly precisely almost nearly quite about
    disguised dressed employed treated""")
# After "as ... as", these start a clause or a literal comparison.
NO_VEHICLE = PEOPLE - {"her"} | _set("""possible ever usual always before if though to yet well it mine yours
    hers ours theirs can could may might is was are were in on at of for with when follows there""")
# After a copula, these nouns say what a thing really is.
NO_IMAGE = _set("""man men woman women person people fellow thing things one ones kind sort matter part fact
    way time case result reason question cause subject number member example name friend friends wife
    husband son daughter father mother brother sister lady gentleman girl boy bit lot pity mistake success
    failure home right back course place first last chap idea hollow""")
DEGREE = _set("just but simply pure all still now always really basically literally such")

# "A kind of wolf" is a wolf.
MEASURES = _set("kind sort that those couple lot rest all some most many each")
LINKING = _set("be look feel seem sound smell taste become appear")
PREPOSITIONS = _set("with without of in on at to into upon by from")  # which never start a clause
PLACES = _set("in on at with without out through to from under among before after")
# The object of these verbs is the thing compared: "wore it like a badge".
HANDLING = _set("""treat wear wield hold use toss throw drop fling carry play shake swing break snap crush
    clutch grip pick lift discard wrap drape herd spend brandish wave fold spin regard handle dress shape
    hurl crumple scatter pack stack squash slaughter worship avoid dangle twirl crack sling flip drag lead
    keep leave make paint build design stretch split bend twist hug cradle""")
# So is an indefinite object of these words: "had a face like a fist".
HAVING = _set("have with be give make hear let utter get feel")
# The object of these verbs does what follows: "left me shaking like a leaf".
CAUSING = _set("have get leave keep set send see hear watch find feel make let with")
BODY = _set("""eye face hair hand voice head lip cheek heart arm leg foot feet teeth skin mouth nose ear brow
    finger neck throat body tail wing beard forehead back chest tongue smile look""")
