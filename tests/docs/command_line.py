"""Checks a command against the real command line, without running it."""

from typer.main import get_command

from evercrawl.cli import app

MAIN = get_command(app)


def mistake_in(words):
    """`words` come after `evercrawl`. Prose may leave out arguments, and the value of its last option."""
    command, words = MAIN, list(words)
    while words and words[0] in getattr(command, "commands", {}):
        command = command.commands[words.pop(0)]
    options = {name: one for one in command.params for name in (*one.opts, *one.secondary_opts)}
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    while words:
        word = words.pop(0)
        if word == "--help":
            continue
        if word.startswith("-") and word != "-":
            name, has_value, value = word.partition("=")
            if name not in options:
                return f"there is no option {name}"
            parameter = options[name]
            word = value if has_value or parameter.is_flag or not words else words.pop(0)
        elif arguments:
            parameter = arguments[0] if arguments[0].nargs == -1 else arguments.pop(0)
        else:
            return f"{word} is neither a command nor an argument"
        choices = getattr(parameter.type_descriptor, "choices", None)
        if choices and word and not word.isupper() and word not in map(str, choices):
            return f"{word} is not one of the choices"
    return None
