"""Where instances come from: Hypothesis's strategies, driven by choices that we supply."""
