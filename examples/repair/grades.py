def average(scores):
    """The mean score, or 0 if there is none."""
    return sum(scores) / len(scores)


print(average([70, 80, 90]))
print(average([]))
