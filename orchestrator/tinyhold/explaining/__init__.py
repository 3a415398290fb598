"""Why a game of TinyHold was won or lost. docs/internals/explaining.md has the method."""

ACCOUNTS = {
    "gathered": "it had gathered {} goods less than the enemy",
    "unspent": "it had {} goods more than the enemy in stock or in queues",
    "lost-earlier": "it had already lost {} goods more than the enemy",
    "invested": "it had {} goods more than the enemy in workers, sites and unarmed buildings",
    "elsewhere": "it had {} goods more than the enemy in soldiers and towers somewhere else",
}
