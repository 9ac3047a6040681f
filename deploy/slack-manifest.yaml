display_information:
  name: Threadlore
  description: Cited answers from your team's shared folder
features:
  bot_user:
    display_name: threadlore
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  shortcuts:
  - name: Ask Threadlore
    type: message
    callback_id: ask_about_message
    description: See what the documents say about this message
  slash_commands:
  - command: /ask
    description: Ask a question about the team's documents
    usage_hint: How many days of leave do I get?
    should_escape: true
oauth_config:
  scopes:
    bot:
    - app_mentions:read
    - channels:history
    - channels:read
    - chat:write
    - commands
    - files:read
    - files:write
    - groups:history
    - groups:read
    - im:history
    - im:read
    - im:write
    - mpim:history
    - mpim:read
    - reactions:read
    - reactions:write
    - usergroups:read
    - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
    - app_home_opened
    - app_mention
    - channel_deleted
    - channel_left
    - channel_rename
    - channel_shared
    - channel_unshared
    - group_deleted
    - group_left
    - group_rename
    - member_joined_channel
    - message.channels
    - message.groups
    - message.im
    - message.mpim
    - reaction_added
    - reaction_removed
