# Paste this at https://api.slack.com/apps under Create New App > From a manifest.
# The names and the slash command are yours to change. See docs/slack.md.
display_information:
  name: Parley
  description: AI agents for your channels and DMs
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: parley
    always_online: true
  slash_commands:
    - command: /parley
      description: Run a Parley command
      usage_hint: "[help | status | new | stop | model NAME]"
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read # who may read a public channel, and its name
      - chat:write
      - chat:write.customize # each agent's name and avatar
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read # who may read a private channel
      - im:history
      - im:read # whose DM it is
      - im:write # start a DM, as a heartbeat does
      - mpim:history
      - mpim:read # who is in a group DM
      - reactions:read # ratings of answers
      - reactions:write
      - usergroups:read # ranks by user group
      - users:read # people's names and languages, and who is a guest
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - app_uninstalled
      - member_joined_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - reaction_added
      - reaction_removed
      - subteam_members_changed
      - tokens_revoked
  interactivity:
    is_enabled: true # buttons
  socket_mode_enabled: true
  # Parley does not renew tokens.
  token_rotation_enabled: false
