"""Source code in colours. source.css has a colour for each kind of token."""

from markupsafe import Markup, escape
from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Token

from orchestrator.text import printable

_KINDS = {
    "comment": Token.Comment,
    "keyword": Token.Keyword,
    "word": Token.Operator.Word,
    "string": Token.String,
    "number": Token.Number,
    "function": Token.Name.Function,
    "class": Token.Name.Class,
}


def coloured(lines: list[str], file_name: str) -> list[Markup]:
    text = "\n".join(printable(line.expandtabs(4)) for line in lines)
    lexer = (file_name and find_lexer_class_for_filename(file_name)) or TextLexer
    marked: list[list[str]] = [[]]
    for token, piece in lexer(stripnl=False).get_tokens(text + "\n"):
        kind = next((name for name, parent in _KINDS.items() if token in parent), "")
        for number, part in enumerate(piece.split("\n")):
            marked += [[]] if number else []
            marked[-1].append(f'<i class="{kind}">{escape(part)}</i>' if kind else escape(part))
    return [Markup("".join(parts)) for parts in marked]
