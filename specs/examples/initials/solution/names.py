def initials(name):
    result = ""
    for part in name.split():
        result += part[0].upper() + "."
    return result


def surname_first(name):
    parts = name.split()
    if len(parts) == 0:
        raise ValueError("the name is empty")
    return parts[-1] + ", " + " ".join(parts[:-1])
