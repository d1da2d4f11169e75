"""How a download becomes a gradebook. `commands/grade.py` takes one `run` through these stages.

1. `download` finds the students among the `entries` of a folder or zip, as an `lms` names them.
2. `roster` joins them with the rows of the `gradebook`.
3. `kept_adjustments` decides which of the staff's `adjustments` are in force.
4. `batch` grades in the `pool` the work that has changed, and applies the `policy` to each result.
5. `class_files` and `marking` write the `pages` and the sheets into the `output` folder.

The folder's `history` carries from run to run what must not be forgotten.
"""
