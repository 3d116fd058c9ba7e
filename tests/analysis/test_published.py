from evaluator.analysis import published


def test_a_published_number_is_traced_to_its_variant(sample, sample_results):
    value = sample.summary(dataset="Meadow", method="BorderPrior", beta2=1, empty="skip").f_adp[0]
    for printed in (f"{value:.5f}", f"{100 * value:.3f}".replace(".", ",")):
        variants = published.explain(sample_results, "Meadow", "BorderPrior", "f_max", printed).variants
        nearest = variants.iloc[0]
        assert (nearest.key, nearest.options, nearest.matches) == ("f_adp", "β² = 1; empty masks skipped", True)
    assert {"f_max", "f_max_pr", "f_oracle", "f_pooled"} <= set(variants.key)


def test_a_number_that_no_variant_gives_is_said_to_be_so(sample_results):
    conclusion = published.explain(sample_results, "Meadow", "BorderPrior", "s", ".123").conclusion
    assert conclusion.startswith("No variant matches")
