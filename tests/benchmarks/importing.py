"""How the importer's time and output grow with an API whose entities refer to each other."""

import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.update import new_manifest, render


def linked_entities(count):
    """Each entity has eight fields of its own and three links, and is read, made and replaced."""
    choose = random.Random(0).randrange
    schemas, paths = {}, {}
    for n in range(count):
        links = [{"$ref": f"#/components/schemas/E{m}"} for m in (n, choose(count), choose(count))]
        fields = {f"field{f}": {"type": "string", "description": "Some text."} for f in range(8)}
        fields |= {"owner": links[1], "parts": {"type": "array", "items": links[2]}}
        fields["next"] = {"$ref": f"#/components/schemas/E{(n + 1) % count}"}
        schemas[f"E{n}"] = {"type": "object", "properties": fields}
        write = {"requestBody": {"content": {"application/json": {"schema": links[0]}}}}
        paths[f"/e{n}"] = {"post": write}
        paths[f"/e{n}/{{id}}"] = {"get": {}, "put": write}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}


def main():
    print("Entities  Tools  CPU s  Manifest MB")
    for count in (100, 400, 1600):
        with TemporaryDirectory() as folder:
            (file := Path(folder, "api.json")).write_text(json.dumps(linked_entities(count)))
            started = time.process_time()
            tools = Importer(api := read_api(file)).run().tools
            size = len(render(new_manifest(tools, api), as_yaml=False).encode())
        seconds = time.process_time() - started
        print(f"{count:8}  {len(tools):5}  {seconds:5.1f}  {size / 1e6:11.1f}")


if __name__ == "__main__":
    main()
