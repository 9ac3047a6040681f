"""Everything that does not depend on a platform or on the environment."""

from core.compat.importer import install

install()
