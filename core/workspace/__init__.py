"""A workspace's folders, who is acting in it, and what needs its operator."""
