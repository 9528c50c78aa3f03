import json
import sys

with open(sys.argv[1]) as file:
    for user in json.load(file)["users"]:
        print(100 // user["age"])
