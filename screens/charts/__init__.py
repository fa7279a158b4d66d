"""Charts, drawn as lines of text. `widgets/chart.py` puts one in a panel.

No chart library is used. Those for Textual draw lines across gaps, and have no cursor,
no bands and no marks for outliers, which is most of what there is here.
"""
