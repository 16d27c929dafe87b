"""Tokens of the right shape, assembled at run time so that the repository holds none."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits, seed=7):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def private_key(body):
    label = "RSA PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n"


TOKENS = [
    "sk-ant-" + "api03-" + noise(90),
    "sk-" + noise(48),
    "sk-" + "proj-" + noise(60),
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "ghp_" + noise(36),
    "github_pat_" + noise(82),
    "glpat-" + noise(20),
    "xoxb-" + noise(12, string.digits) + "-" + noise(24),
    "hooks.slack.com/services/" + f"T{noise(8)}/B{noise(8, seed=8)}/{noise(24, seed=9)}",
    "discord.com/api/webhooks/" + noise(18, string.digits) + "/" + noise(60),
    "sk_live_" + noise(24),
    "AIza" + noise(35),
    "npm_" + noise(36),
    "pypi-AgE" + noise(70),
    "hf_" + noise(34),
    "SG." + noise(22) + "." + noise(43, seed=8),
    "eyJ" + noise(30) + ".eyJ" + noise(60, seed=8) + "." + noise(43, seed=9),
]

# Each has `§` where a password or a token stands.
COMMANDS_WITH_SECRET = [
    "mysql -uroot -p§ db",
    "mysqldump -u root -p'§' db",
    "sshpass -p § ssh host.invalid",
    'sshpass -p "§" ssh host.invalid',
    "redis-cli -h host.invalid -a § ping",
    "docker login -u me -p § host.invalid",
    "sqlcmd -U sa -P §",
    "ldapsearch -D cn=me -w §",
    "unzip -P § a.zip",
    "openssl enc -d -pass pass:§",
    "keytool -storepass § -list",
    "smbclient -U me%§ //host/share",
    "echo § | sudo -S true",
    "DB_PASS=§ ./migrate",
    "tool --pass §",
    "curl -su me:§ https://host.invalid",
    "curl -d done https://ntfy.sh/§",
    "curl https://api.telegram.org/bot12345:§/sendMessage",
    "curl https://chat.invalid/api/webhooks/1/§",
]
