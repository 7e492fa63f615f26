"""The explorer's list of things to see."""

from typing import NamedTuple


class Sight(NamedTuple):
    name: str
    address: str
    words: str


SIGHTS = [
    Sight(
        "2×2 max pooling",
        "mode=max&pool_size=2&shape=4&gradient=false&dy=tens&cell=y[0,1]",
        "Each 2×2 window keeps only its largest number.",
    ),
    Sight(
        "One cell wins every window",
        "mode=max&pool_size=3&stride=1&x[2,2]=12&dy=tens&cell=x[2,2]",
        "12 is the largest number in all nine windows, so it gets the sum of all nine gradients.",
    ),
    Sight(
        "Average",
        "mode=avg&pool_size=2&shape=4&dy=tens&cell=y[0,0]",
        "An average divides its gradient equally. Each of the four cells gets one quarter.",
    ),
    Sight(
        "Ties",
        "mode=max&pool_size=2&ties=split&x=0,7,3,3;7,7,3,3&dy=tens&cell=y[0,0]",
        "In the first window, three cells hold the largest number, 7. Here each gets one third of"
        " the gradient. PyTorch gives all of it to the first.",
    ),
    Sight(
        "When padding wins",
        "mode=max&pool_size=2&padding=1&border=zero&"
        "x=-1,-2,-3,-4;-5,-6,-7,-8;-9,-1,-2,-3;-4,-5,-6,-7&dy=tens&cell=y[0,0]",
        "All of x is negative, so a zero of the padding wins every window at the edge. Those "
        "windows send no gradient to x.",
    ),
    Sight(
        "Adaptive bins",
        "mode=avg&output_size=3&gradient=false&dy=tens&cell=y[1,1]",
        "You choose the output size. Five cells do not divide into three equal bins, so the "
        "middle bin is larger and overlaps the others.",
    ),
    Sight(
        "Max erases ink",
        "mode=max&pool_size=6&photo=text&enlarge=true&cell=y[12,56]",
        "Ink is dark, so its numbers are small. The maximum keeps the bright paper, and thin "
        "lines disappear.",
    ),
    Sight(
        "The gradient in a network",
        "network=chelsea&gradient=true",
        "Only the winners of the max pooling get a gradient. Choose average, and almost every "
        "cell gets one.",
    ),
]
