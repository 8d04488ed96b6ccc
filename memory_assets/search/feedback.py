"""What the owner's next message says of a reply. The patterns suit both Python and DuckDB."""

# Both are matched against the start of the owner's next message, in lower case. A correction outranks thanks.
CORRECTION = "|".join((
    r"^\W*(no|nope|nah|wrong|stop|wait|ugh)\s*([,.!:;—-]|$)",
    r"^\W*(no )?(don't|do not|revert|undo|roll ?back|put it back|try again|not (that|what|quite|like))\b",
    r"\b(that|this|it)('s| is| was) (still )?(wrong|incorrect|broken|bad|not (right|correct|what|it|working))\b",
    r"\b(didn't|doesn't|does not|did not|don't|still not) (work|help|compile|build|show|fix)",
    r"\bstill (fail|broken|crash|wrong|the same|get|see)",
    r"\byou (broke|forgot|missed|misunderstood|ignored|shouldn't|should not)\b",
    r"\b(i (said|told you)|why did you|not what i|i don't (quite )?like)\b",
))  # fmt: skip
THANKS = "|".join((
    r"\b(thanks|thank you|thx|lgtm|well done|(good|great|nice) (job|work))\b",
    r"^\W*(ok(ay)?\W+)?(perfect|great|excellent|awesome|nice|brilliant|beautiful|love it)\b",
    r"(^\W*|[,.!] )((that|it|this) )?(works|worked|looks good|fixed it|did it)( now)?\s*([,.!]|$)",
    r"👍|🎉|ありがと|谢谢|\b(merci|danke|gracias|grazie|obrigad[oa])\b",
))  # fmt: skip
