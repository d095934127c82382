tw_add_module(client_cli EXPORTS tw_cli tw_client_api)
