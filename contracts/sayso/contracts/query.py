"""`sayso_query`: the model's question to a result that was shortened. The page answers it."""

from sayso.contracts.manifest import Tool

QUERY = Tool(
    name="sayso_query",
    description="""\
Only for a result that was shortened (…truncated): run JMESPath on its whole body. No API call or \
approval is needed. 'text' takes single quotes, `5` backticks. Examples:
length([?state=='open' && contains(labels[].name, 'bug')])
items[?due>='2030-01-07' && due<'2030-01-14'].{id: id, title: title}
sort_by([?created], &created)[-3:].text
sum([?total>`0`].total)
body[3000:6000]""",
    risk="read",
    arguments={
        "type": "object",
        "properties": {
            "query": {"type": "string", "maxLength": 2000},
            "result": {"type": "string", "title": "Source", "description": "Default: the latest."},
        },
        "required": ["query"],
        "additionalProperties": False,
    },
)
