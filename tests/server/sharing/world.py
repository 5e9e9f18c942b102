"""One of everything, made by its owner over REST, each marked so that a leak would show."""

import io
import json

from activefusion.rest.openapi import openapi_json
from tests.server.samples import created, pump, store, submit

MARK = "Confidential"


def operations():
    """Every (method, path) of the OpenAPI schema."""
    paths = json.loads(openapi_json())["paths"]
    return [(method, path) for path, methods in paths.items() for method in methods]


def build(owner, work):
    """Return the id of one thing for each first step of a path, and the other path parameters."""

    def post(kind, **body):
        named = body if kind == "invitations" else {"name": MARK, **body}
        return created(owner.post(f"/api/{kind}/", named))["id"]

    document = pump(name=MARK)
    document["nodes"][0]["previous"] = "same"  # A live run needs a model that has a past.
    model, binned = (store(owner, document, tags=[MARK]) for _ in range(2))
    owner.delete(f"/api/models/{binned}/")
    job = submit(owner, model)["id"]
    design = {"models": [{"model": model}], "grid": [{"vary": "budget", "values": [1, 9]}]}
    experiment = post("experiments", design=design)
    work()
    cases = {"name": MARK, "file": io.BytesIO(b"Fault,Vibration\nyes,high\nno,low\n")}
    things = {
        "models": model,
        "bin": binned,
        "jobs": job,
        "collections": post("collections"),
        "datasets": created(owner.post("/api/datasets/upload/", cases, "multipart"))["id"],
        "experiments": experiment,
        "runs": post("runs", model=model),
        "searches": post("searches", example="racks"),
        "teams": post("teams"),
        "tokens": post("tokens"),
        "invitations": post("invitations", note=MARK),
    }
    link = created(owner.post(f"/api/models/{model}/links/", {"jobs": [job]}))
    return things, {"number": 1, "link": link["id"], "secret": link["secret"]}


def requests_naming(things):
    """Valid requests that name one of the things in their body, not their path."""
    model = things["models"]
    design = {"models": [{"model": model}]}
    data = {"model": model, "datasets": [things["datasets"]]}
    return [
        ("/api/jobs/", {"model": model, "analysis": "select"}),
        ("/api/models/", {"document": pump(), "collection": things["collections"]}),
        ("/api/invitations/", {"team": things["teams"]}),
        ("/api/experiments/", {"name": "Mine", "design": design}),
        ("/api/experiments/preview/", {"design": design}),
        ("/api/datasets/match/", data),
        ("/api/datasets/learn/", data),
        ("/api/runs/", {"model": model}),
        ("/api/searches/", {"items_of": things["searches"]}),
    ]
