"""The judgments of a verification: typed questions and answers, and the back ends that answer them."""
