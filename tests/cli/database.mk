.PHONY: database-fixture
database-fixture: $(PROGRAM) ## dump a database in the current format, for later versions to open
	@PATH=$(call quote,$(abspath $(BUILD))):$$PATH sh fixtures/database/dump.sh
