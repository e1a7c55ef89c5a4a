"""Review by people: drawing a study, collecting judgements, and what follows from them."""
