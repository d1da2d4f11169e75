"""What leaves the instructor's computer: the students' handout and the Gradescope autograder."""
