"""The four stages of Baek et al. (2019): transformation, features, context and prediction."""
