"""Prints the OpenAPI document, from which the dashboard's client is generated."""

import json

from hepherd.api.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app().openapi(), indent=2))
