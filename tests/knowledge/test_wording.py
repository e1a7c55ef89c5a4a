from gumption.knowledge.wording import word


def test_an_object_in_gpt1_spelling_comes_back_readable():
    wording = word("Noor lends Tomás her bike", "social")
    assert wording.to_user("doesn ' t scratch personx ' s bike .") == "doesn't scratch Noor's bike"


def test_text_under_a_users_own_relation_is_left_alone():
    wording = word("The  Dogs.", "verbatim")
    assert (wording.subject, wording.to_model("DNA tests.")) == ("The Dogs.", "DNA tests.")
