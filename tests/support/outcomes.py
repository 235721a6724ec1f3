def statuses(reply):
    """Each provider's status, or its reason where it has one. `reply` is a result, or an error's data."""
    return {outcome["provider"]: outcome.get("reason", outcome["status"]) for outcome in reply["outcomes"]}


def urls(reply):
    return [result["url"] for result in reply["results"]]
