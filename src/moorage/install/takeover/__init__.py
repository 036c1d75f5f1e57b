"""Moving a cluster from the upstream operators to Moorage, and back.

`survey` only reads. `plan` and `hand_back` turn what it found into writes, as data, and `run` makes them. Each write
leaves a mark on the object that it changes, so a run that is cut short is finished by running it again.
"""
