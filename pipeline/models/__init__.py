"""The one way to call a model: Claude, or any service that is compatible with OpenAI's chat completions.

Start at `asker.Asker`, which makes the calls for a piece of work. `stored_work.py` has ready-made work that stores
its replies. The clients are imported only when a call is made.
"""
