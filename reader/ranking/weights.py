HIDDEN = [[0.1] * 10] * 25
HIDDEN_BIAS = [0.0] * 10
OUTPUT = [[0.1, 0.1]] * 10
OUTPUT_BIAS = [0.0, 0.0]
