"""One module for each system: how it names downloads, and how its gradebook is laid out."""

from grader.course.lms import blackboard, brightspace, canvas, gradescope_export, moodle

# Downloads are tried in this order. Canvas is last, because its pattern is the loosest.
SYSTEMS = (gradescope_export.LMS, moodle.LMS, blackboard.LMS, brightspace.LMS, canvas.LMS)
