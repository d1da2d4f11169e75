"""Minesweeper, running on your neighbors.py. You do not need to change this file.

python play.py           opens the window
python play.py --text    plays in the terminal
"""

import sys

from play_rules import COVERED, FIRST_ENTRIES, MARKED, MINE, Game
from play_text import play_in_terminal
from safety_net import Problem

try:
    import tkinter as tk
except ImportError:
    tk = None

GREY = "#c6c6c6"
COLOURS = {
    "1": "#0000f0", "2": "#006e00", "3": "#d00000", "4": "#000080",
    "5": "#800000", "6": "#006e6e", "7": "#000000", "8": "#555555",
}  # fmt: skip


class Window:
    def __init__(self, root):
        self.root = root
        self.game = None
        root.title("Minesweeper")
        root.configure(bg=GREY, padx=12, pady=12)
        root.resizable(False, False)

        form = tk.Frame(root, bg=GREY)
        form.pack()
        self.boxes = {}
        for column, (name, usual) in enumerate(FIRST_ENTRIES.items()):
            tk.Label(form, text=name, bg=GREY, fg="black").grid(row=0, column=column)
            self.boxes[name] = tk.Entry(form, width=7, justify="center")
            self.boxes[name].insert(0, usual)
            self.boxes[name].grid(row=1, column=column, padx=3)
        self.test_button = tk.Button(form, text="Test Code", command=lambda: self.new_game(testing=True))
        self.test_button.grid(row=1, column=4, padx=3)
        self.play_button = tk.Button(form, text="Play Game", command=self.new_game)
        self.play_button.grid(row=1, column=5, padx=3)
        root.bind("<Return>", lambda event: self.new_game())

        border = tk.Frame(root, relief="sunken", borderwidth=4, bg=GREY)
        border.pack(pady=10)
        self.canvas = tk.Canvas(border, bg=GREY, highlightthickness=0)
        self.canvas.pack()
        self.canvas.bind("<Button-1>", lambda event: self.click(event, self.game.dig))
        # A right click is button 3, but on a Mac it is button 2, or a click with Control held down.
        for right_click in ("<Button-3>", "<Button-2>", "<Control-Button-1>"):
            self.canvas.bind(right_click, lambda event: self.click(event, self.game.mark))

        self.status = tk.Label(root, bg=GREY, fg="black", wraplength=480)
        self.status.pack()
        tk.Label(root, text="Left click digs. Right click marks.", bg=GREY, fg="#444444").pack(pady=(6, 0))
        self.new_game()

    def new_game(self, testing=False):
        try:
            self.game = Game({name: box.get() for name, box in self.boxes.items()})
        except Problem as problem:
            self.status.configure(text=str(problem))
            return
        self.game.start(testing)
        # Tiles shrink until the board fits on the screen.
        room_across = (self.root.winfo_screenwidth() - 80) // self.game.cols
        room_down = (self.root.winfo_screenheight() - 280) // self.game.rows
        self.size = max(12, min(36, room_across, room_down))
        self.canvas.configure(width=self.game.cols * self.size, height=self.game.rows * self.size)
        self.draw()

    def click(self, event, action):
        square = (event.x // self.size, event.y // self.size)
        if square in self.game.squares:
            action(*square)
            self.draw()

    def draw(self):
        self.canvas.delete("all")
        for col, row in self.game.squares:
            self.draw_tile(col, row)
        self.status.configure(text=self.game.message)

    def draw_tile(self, col, row):
        canvas, size, symbol = self.canvas, self.size, self.game.symbol(col, row)
        left, top = col * size, row * size
        right, bottom = left + size, top + size
        if symbol in (COVERED, MARKED):
            # A light triangle and a dark one, with a square on top, look like a raised tile.
            rim = max(2, size // 10)
            canvas.create_polygon(left, top, right, top, left, bottom, fill="white")
            canvas.create_polygon(right, bottom, right, top, left, bottom, fill="#7b7b7b")
            canvas.create_rectangle(left + rim, top + rim, right - rim, bottom - rim, fill=GREY, width=0)
        else:
            fill = "red" if (col, row) == self.game.exploded else "#dcdcdc"
            canvas.create_rectangle(left, top, right, bottom, fill=fill, outline="#8c8c8c")
        x, y = left + size // 2, top + size // 2
        if symbol == MINE:
            self.draw_mine(x, y, size // 4)
        elif symbol != COVERED:
            font = ("Helvetica", -size * 2 // 3, "bold")  # a negative size is in pixels
            canvas.create_text(x, y + 1, text=symbol, font=font, fill=COLOURS.get(symbol, "#b00000"))

    def draw_mine(self, x, y, radius):
        for across, down in ((1.5, 0), (0, 1.5), (1.05, 1.05), (1.05, -1.05)):
            dx, dy = across * radius, down * radius
            self.canvas.create_line(x - dx, y - dy, x + dx, y + dy, width=2, fill="black")
        self.canvas.create_oval(x - radius, y - radius, x + radius, y + radius, fill="black", outline="black")
        self.canvas.create_rectangle(x - radius // 2, y - radius // 2, x - 1, y - 1, fill="white", width=0)


def open_root():
    """Return Tk's main window, or None if the game is to be played in the terminal."""
    if "--text" in sys.argv:
        return None
    if tk is None:
        print("This Python has no tkinter, so the game runs in the terminal.")
        return None
    try:
        return tk.Tk()
    except tk.TclError:
        print("No window can open here, so the game runs in the terminal.")
        return None


def main():
    root = open_root()
    try:
        if root is None:
            play_in_terminal()
        else:
            Window(root)
            root.mainloop()
    except (EOFError, KeyboardInterrupt):
        print("\nGoodbye.")


if __name__ == "__main__":
    main()
