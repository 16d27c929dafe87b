"""The recorded versions of the client. An entrance chooses one, and all other code is given it."""

from cchealth.client.value import Client

NEWEST = Client("2.1.358")
