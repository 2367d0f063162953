<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_slimelm_accumulator_add' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_from_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_merge' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_accumulator_to_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_check_ranges' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_compare' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_cross_validate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_decide' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_evaluate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_evaluate_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_export' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_export_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_image_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_image_runtime' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_message_parts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_methods' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_classes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_from_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_load' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_nodes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_output_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_outputs' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_remap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_save' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_to_json' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_validate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_model_window' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_on_note' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_on_progress' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_options_set' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_array' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_events' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_faults' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_interval' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_outside' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_predict_strangeness' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_reader_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_reader_next' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_reader_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_report' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_stream_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_stream_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_stream_push' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_stream_reset' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_dates' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_numbers' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_sparse' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_text' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_add_windows' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_cells' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_describe_signal' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_read_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_read_for' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_rows' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_table_windows' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_train' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_train_array' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_train_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_transform' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_update' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_update_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_update_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_slimelm_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='abi.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='4064' id='type-id-2'>
      <subrange length='508' type-id='type-id-3' id='type-id-4'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='type-id-5'/>
    <enum-decl name='slimelm_status' id='type-id-6'>
      <underlying-type type-id='type-id-7'/>
      <enumerator name='SLIMELM_OK' value='0'/>
      <enumerator name='SLIMELM_EINVAL' value='1'/>
      <enumerator name='SLIMELM_EDATA' value='2'/>
      <enumerator name='SLIMELM_EMODEL' value='3'/>
      <enumerator name='SLIMELM_EIO' value='4'/>
      <enumerator name='SLIMELM_ENOMEM' value='5'/>
      <enumerator name='SLIMELM_ELIMIT' value='6'/>
      <enumerator name='SLIMELM_ENUMERIC' value='7'/>
      <enumerator name='SLIMELM_ECANCELLED' value='8'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='type-id-8'/>
    <type-decl name='long int' size-in-bits='64' id='type-id-9'/>
    <class-decl name='slimelm_detection' size-in-bits='256' is-struct='yes' naming-typedef-id='type-id-10' visibility='default' id='type-id-11'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='row' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='at' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='probability' type-id='type-id-5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='slimelm_error' size-in-bits='4096' is-struct='yes' visibility='default' id='type-id-13'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='type-id-14' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='message' type-id='type-id-2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='slimelm_source' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-15'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-16' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='column' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='times' type-id='type-id-5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='plus' type-id='type-id-5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='type-id-8' id='type-id-17'/>
    <typedef-decl name='__int64_t' type-id='type-id-9' id='type-id-18'/>
    <typedef-decl name='int32_t' type-id='type-id-17' id='type-id-19'/>
    <typedef-decl name='int64_t' type-id='type-id-18' id='type-id-20'/>
    <typedef-decl name='ptrdiff_t' type-id='type-id-9' id='type-id-21'/>
    <typedef-decl name='size_t' type-id='type-id-3' id='type-id-12'/>
    <typedef-decl name='slimelm_accumulator' type-id='type-id-22' id='type-id-23'/>
    <typedef-decl name='slimelm_detection' type-id='type-id-11' id='type-id-10'/>
    <typedef-decl name='slimelm_error' type-id='type-id-13' id='type-id-24'/>
    <typedef-decl name='slimelm_model' type-id='type-id-25' id='type-id-26'/>
    <typedef-decl name='slimelm_note_fn' type-id='type-id-27' id='type-id-28'/>
    <typedef-decl name='slimelm_options' type-id='type-id-29' id='type-id-30'/>
    <typedef-decl name='slimelm_progress_fn' type-id='type-id-31' id='type-id-32'/>
    <typedef-decl name='slimelm_reader' type-id='type-id-33' id='type-id-34'/>
    <typedef-decl name='slimelm_source' type-id='type-id-15' id='type-id-35'/>
    <typedef-decl name='slimelm_status' type-id='type-id-6' id='type-id-14'/>
    <typedef-decl name='slimelm_stream' type-id='type-id-36' id='type-id-37'/>
    <typedef-decl name='slimelm_table' type-id='type-id-38' id='type-id-39'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='type-id-7'/>
    <type-decl name='unsigned char' size-in-bits='8' id='type-id-40'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-3'/>
    <pointer-type-def type-id='type-id-1' size-in-bits='64' id='type-id-41'/>
    <pointer-type-def type-id='type-id-41' size-in-bits='64' id='type-id-42'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-43'/>
    <pointer-type-def type-id='type-id-43' size-in-bits='64' id='type-id-16'/>
    <pointer-type-def type-id='type-id-44' size-in-bits='64' id='type-id-45'/>
    <pointer-type-def type-id='type-id-46' size-in-bits='64' id='type-id-47'/>
    <qualified-type-def type-id='type-id-16' const='yes' id='type-id-48'/>
    <pointer-type-def type-id='type-id-48' size-in-bits='64' id='type-id-49'/>
    <qualified-type-def type-id='type-id-5' const='yes' id='type-id-50'/>
    <pointer-type-def type-id='type-id-50' size-in-bits='64' id='type-id-51'/>
    <qualified-type-def type-id='type-id-19' const='yes' id='type-id-52'/>
    <pointer-type-def type-id='type-id-52' size-in-bits='64' id='type-id-53'/>
    <qualified-type-def type-id='type-id-20' const='yes' id='type-id-54'/>
    <pointer-type-def type-id='type-id-54' size-in-bits='64' id='type-id-55'/>
    <qualified-type-def type-id='type-id-23' const='yes' id='type-id-56'/>
    <pointer-type-def type-id='type-id-56' size-in-bits='64' id='type-id-57'/>
    <qualified-type-def type-id='type-id-26' const='yes' id='type-id-58'/>
    <pointer-type-def type-id='type-id-58' size-in-bits='64' id='type-id-59'/>
    <qualified-type-def type-id='type-id-30' const='yes' id='type-id-60'/>
    <pointer-type-def type-id='type-id-60' size-in-bits='64' id='type-id-61'/>
    <qualified-type-def type-id='type-id-35' const='yes' id='type-id-62'/>
    <pointer-type-def type-id='type-id-62' size-in-bits='64' id='type-id-63'/>
    <qualified-type-def type-id='type-id-39' const='yes' id='type-id-64'/>
    <pointer-type-def type-id='type-id-64' size-in-bits='64' id='type-id-65'/>
    <pointer-type-def type-id='type-id-5' size-in-bits='64' id='type-id-66'/>
    <pointer-type-def type-id='type-id-8' size-in-bits='64' id='type-id-67'/>
    <pointer-type-def type-id='type-id-12' size-in-bits='64' id='type-id-68'/>
    <pointer-type-def type-id='type-id-23' size-in-bits='64' id='type-id-69'/>
    <pointer-type-def type-id='type-id-69' size-in-bits='64' id='type-id-70'/>
    <pointer-type-def type-id='type-id-10' size-in-bits='64' id='type-id-71'/>
    <pointer-type-def type-id='type-id-24' size-in-bits='64' id='type-id-72'/>
    <pointer-type-def type-id='type-id-26' size-in-bits='64' id='type-id-73'/>
    <pointer-type-def type-id='type-id-73' size-in-bits='64' id='type-id-74'/>
    <pointer-type-def type-id='type-id-28' size-in-bits='64' id='type-id-75'/>
    <pointer-type-def type-id='type-id-30' size-in-bits='64' id='type-id-76'/>
    <pointer-type-def type-id='type-id-77' size-in-bits='64' id='type-id-78'/>
    <pointer-type-def type-id='type-id-32' size-in-bits='64' id='type-id-79'/>
    <pointer-type-def type-id='type-id-34' size-in-bits='64' id='type-id-80'/>
    <pointer-type-def type-id='type-id-80' size-in-bits='64' id='type-id-81'/>
    <pointer-type-def type-id='type-id-37' size-in-bits='64' id='type-id-82'/>
    <pointer-type-def type-id='type-id-82' size-in-bits='64' id='type-id-83'/>
    <pointer-type-def type-id='type-id-39' size-in-bits='64' id='type-id-84'/>
    <pointer-type-def type-id='type-id-84' size-in-bits='64' id='type-id-85'/>
    <pointer-type-def type-id='type-id-86' size-in-bits='64' id='type-id-87'/>
    <pointer-type-def type-id='type-id-88' size-in-bits='64' id='type-id-89'/>
    <pointer-type-def type-id='type-id-90' size-in-bits='64' id='type-id-91'/>
    <pointer-type-def type-id='type-id-92' size-in-bits='64' id='type-id-93'/>
    <pointer-type-def type-id='type-id-94' size-in-bits='64' id='type-id-95'/>
    <pointer-type-def type-id='type-id-96' size-in-bits='64' id='type-id-97'/>
    <pointer-type-def type-id='type-id-98' size-in-bits='64' id='type-id-99'/>
    <pointer-type-def type-id='type-id-100' size-in-bits='64' id='type-id-101'/>
    <pointer-type-def type-id='type-id-102' size-in-bits='64' id='type-id-103'/>
    <pointer-type-def type-id='type-id-104' size-in-bits='64' id='type-id-105'/>
    <pointer-type-def type-id='type-id-106' size-in-bits='64' id='type-id-107'/>
    <pointer-type-def type-id='type-id-108' size-in-bits='64' id='type-id-109'/>
    <pointer-type-def type-id='type-id-110' size-in-bits='64' id='type-id-111'/>
    <pointer-type-def type-id='type-id-112' size-in-bits='64' id='type-id-113'/>
    <pointer-type-def type-id='type-id-114' size-in-bits='64' id='type-id-115'/>
    <pointer-type-def type-id='type-id-116' size-in-bits='64' id='type-id-117'/>
    <pointer-type-def type-id='type-id-118' size-in-bits='64' id='type-id-119'/>
    <pointer-type-def type-id='type-id-120' size-in-bits='64' id='type-id-121'/>
    <pointer-type-def type-id='type-id-122' size-in-bits='64' id='type-id-123'/>
    <pointer-type-def type-id='type-id-124' size-in-bits='64' id='type-id-125'/>
    <pointer-type-def type-id='type-id-126' size-in-bits='64' id='type-id-127'/>
    <pointer-type-def type-id='type-id-128' size-in-bits='64' id='type-id-129'/>
    <pointer-type-def type-id='type-id-130' size-in-bits='64' id='type-id-131'/>
    <pointer-type-def type-id='type-id-132' size-in-bits='64' id='type-id-133'/>
    <pointer-type-def type-id='type-id-134' size-in-bits='64' id='type-id-135'/>
    <pointer-type-def type-id='type-id-136' size-in-bits='64' id='type-id-137'/>
    <pointer-type-def type-id='type-id-138' size-in-bits='64' id='type-id-139'/>
    <pointer-type-def type-id='type-id-140' size-in-bits='64' id='type-id-141'/>
    <pointer-type-def type-id='type-id-142' size-in-bits='64' id='type-id-143'/>
    <pointer-type-def type-id='type-id-144' size-in-bits='64' id='type-id-145'/>
    <pointer-type-def type-id='type-id-146' size-in-bits='64' id='type-id-147'/>
    <pointer-type-def type-id='type-id-148' size-in-bits='64' id='type-id-149'/>
    <pointer-type-def type-id='type-id-150' size-in-bits='64' id='type-id-151'/>
    <pointer-type-def type-id='type-id-152' size-in-bits='64' id='type-id-153'/>
    <pointer-type-def type-id='type-id-154' size-in-bits='64' id='type-id-155'/>
    <pointer-type-def type-id='type-id-156' size-in-bits='64' id='type-id-157'/>
    <pointer-type-def type-id='type-id-158' size-in-bits='64' id='type-id-159'/>
    <pointer-type-def type-id='type-id-160' size-in-bits='64' id='type-id-161'/>
    <pointer-type-def type-id='type-id-162' size-in-bits='64' id='type-id-163'/>
    <pointer-type-def type-id='type-id-164' size-in-bits='64' id='type-id-165'/>
    <pointer-type-def type-id='type-id-166' size-in-bits='64' id='type-id-167'/>
    <pointer-type-def type-id='type-id-168' size-in-bits='64' id='type-id-169'/>
    <pointer-type-def type-id='type-id-170' size-in-bits='64' id='type-id-171'/>
    <pointer-type-def type-id='type-id-172' size-in-bits='64' id='type-id-173'/>
    <pointer-type-def type-id='type-id-174' size-in-bits='64' id='type-id-175'/>
    <pointer-type-def type-id='type-id-176' size-in-bits='64' id='type-id-177'/>
    <pointer-type-def type-id='type-id-178' size-in-bits='64' id='type-id-179'/>
    <pointer-type-def type-id='type-id-180' size-in-bits='64' id='type-id-181'/>
    <pointer-type-def type-id='type-id-182' size-in-bits='64' id='type-id-183'/>
    <pointer-type-def type-id='type-id-184' size-in-bits='64' id='type-id-185'/>
    <pointer-type-def type-id='type-id-186' size-in-bits='64' id='type-id-187'/>
    <pointer-type-def type-id='type-id-188' size-in-bits='64' id='type-id-189'/>
    <pointer-type-def type-id='type-id-190' size-in-bits='64' id='type-id-191'/>
    <pointer-type-def type-id='type-id-192' size-in-bits='64' id='type-id-193'/>
    <pointer-type-def type-id='type-id-194' size-in-bits='64' id='type-id-195'/>
    <pointer-type-def type-id='type-id-40' size-in-bits='64' id='type-id-196'/>
    <pointer-type-def type-id='type-id-197' size-in-bits='64' id='type-id-198'/>
    <pointer-type-def type-id='type-id-199' size-in-bits='64' id='type-id-200'/>
    <pointer-type-def type-id='type-id-201' size-in-bits='64' id='type-id-202'/>
    <pointer-type-def type-id='type-id-203' size-in-bits='64' id='type-id-204'/>
    <pointer-type-def type-id='type-id-205' size-in-bits='64' id='type-id-206'/>
    <pointer-type-def type-id='type-id-207' size-in-bits='64' id='type-id-208'/>
    <pointer-type-def type-id='type-id-209' size-in-bits='64' id='type-id-210'/>
    <pointer-type-def type-id='type-id-211' size-in-bits='64' id='type-id-212'/>
    <pointer-type-def type-id='type-id-213' size-in-bits='64' id='type-id-214'/>
    <pointer-type-def type-id='type-id-215' size-in-bits='64' id='type-id-216'/>
    <class-decl name='slimelm_accumulator' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-22'/>
    <class-decl name='slimelm_model' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-25'/>
    <class-decl name='slimelm_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-29'/>
    <class-decl name='slimelm_reader' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-33'/>
    <class-decl name='slimelm_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-36'/>
    <class-decl name='slimelm_table' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-38'/>
    <type-decl name='void' id='type-id-215'/>
    <var-decl name='abi_slimelm_accumulator_add' type-id='type-id-177' mangled-name='abi_slimelm_accumulator_add' visibility='default' elf-symbol-id='abi_slimelm_accumulator_add'/>
    <var-decl name='abi_slimelm_accumulator_create' type-id='type-id-171' mangled-name='abi_slimelm_accumulator_create' visibility='default' elf-symbol-id='abi_slimelm_accumulator_create'/>
    <var-decl name='abi_slimelm_accumulator_finish' type-id='type-id-111' mangled-name='abi_slimelm_accumulator_finish' visibility='default' elf-symbol-id='abi_slimelm_accumulator_finish'/>
    <var-decl name='abi_slimelm_accumulator_free' type-id='type-id-198' mangled-name='abi_slimelm_accumulator_free' visibility='default' elf-symbol-id='abi_slimelm_accumulator_free'/>
    <var-decl name='abi_slimelm_accumulator_from_json' type-id='type-id-103' mangled-name='abi_slimelm_accumulator_from_json' visibility='default' elf-symbol-id='abi_slimelm_accumulator_from_json'/>
    <var-decl name='abi_slimelm_accumulator_merge' type-id='type-id-175' mangled-name='abi_slimelm_accumulator_merge' visibility='default' elf-symbol-id='abi_slimelm_accumulator_merge'/>
    <var-decl name='abi_slimelm_accumulator_to_json' type-id='type-id-109' mangled-name='abi_slimelm_accumulator_to_json' visibility='default' elf-symbol-id='abi_slimelm_accumulator_to_json'/>
    <var-decl name='abi_slimelm_check_ranges' type-id='type-id-145' mangled-name='abi_slimelm_check_ranges' visibility='default' elf-symbol-id='abi_slimelm_check_ranges'/>
    <var-decl name='abi_slimelm_compare' type-id='type-id-165' mangled-name='abi_slimelm_compare' visibility='default' elf-symbol-id='abi_slimelm_compare'/>
    <var-decl name='abi_slimelm_cross_validate' type-id='type-id-167' mangled-name='abi_slimelm_cross_validate' visibility='default' elf-symbol-id='abi_slimelm_cross_validate'/>
    <var-decl name='abi_slimelm_decide' type-id='type-id-89' mangled-name='abi_slimelm_decide' visibility='default' elf-symbol-id='abi_slimelm_decide'/>
    <var-decl name='abi_slimelm_evaluate' type-id='type-id-153' mangled-name='abi_slimelm_evaluate' visibility='default' elf-symbol-id='abi_slimelm_evaluate'/>
    <var-decl name='abi_slimelm_evaluate_files' type-id='type-id-121' mangled-name='abi_slimelm_evaluate_files' visibility='default' elf-symbol-id='abi_slimelm_evaluate_files'/>
    <var-decl name='abi_slimelm_export' type-id='type-id-123' mangled-name='abi_slimelm_export' visibility='default' elf-symbol-id='abi_slimelm_export'/>
    <var-decl name='abi_slimelm_export_describe' type-id='type-id-129' mangled-name='abi_slimelm_export_describe' visibility='default' elf-symbol-id='abi_slimelm_export_describe'/>
    <var-decl name='abi_slimelm_free' type-id='type-id-214' mangled-name='abi_slimelm_free' visibility='default' elf-symbol-id='abi_slimelm_free'/>
    <var-decl name='abi_slimelm_image_describe' type-id='type-id-195' mangled-name='abi_slimelm_image_describe' visibility='default' elf-symbol-id='abi_slimelm_image_describe'/>
    <var-decl name='abi_slimelm_image_runtime' type-id='type-id-93' mangled-name='abi_slimelm_image_runtime' visibility='default' elf-symbol-id='abi_slimelm_image_runtime'/>
    <var-decl name='abi_slimelm_message_parts' type-id='type-id-95' mangled-name='abi_slimelm_message_parts' visibility='default' elf-symbol-id='abi_slimelm_message_parts'/>
    <var-decl name='abi_slimelm_methods' type-id='type-id-93' mangled-name='abi_slimelm_methods' visibility='default' elf-symbol-id='abi_slimelm_methods'/>
    <var-decl name='abi_slimelm_model_classes' type-id='type-id-87' mangled-name='abi_slimelm_model_classes' visibility='default' elf-symbol-id='abi_slimelm_model_classes'/>
    <var-decl name='abi_slimelm_model_describe' type-id='type-id-113' mangled-name='abi_slimelm_model_describe' visibility='default' elf-symbol-id='abi_slimelm_model_describe'/>
    <var-decl name='abi_slimelm_model_free' type-id='type-id-200' mangled-name='abi_slimelm_model_free' visibility='default' elf-symbol-id='abi_slimelm_model_free'/>
    <var-decl name='abi_slimelm_model_from_json' type-id='type-id-105' mangled-name='abi_slimelm_model_from_json' visibility='default' elf-symbol-id='abi_slimelm_model_from_json'/>
    <var-decl name='abi_slimelm_model_load' type-id='type-id-101' mangled-name='abi_slimelm_model_load' visibility='default' elf-symbol-id='abi_slimelm_model_load'/>
    <var-decl name='abi_slimelm_model_nodes' type-id='type-id-87' mangled-name='abi_slimelm_model_nodes' visibility='default' elf-symbol-id='abi_slimelm_model_nodes'/>
    <var-decl name='abi_slimelm_model_output_name' type-id='type-id-47' mangled-name='abi_slimelm_model_output_name' visibility='default' elf-symbol-id='abi_slimelm_model_output_name'/>
    <var-decl name='abi_slimelm_model_outputs' type-id='type-id-87' mangled-name='abi_slimelm_model_outputs' visibility='default' elf-symbol-id='abi_slimelm_model_outputs'/>
    <var-decl name='abi_slimelm_model_remap' type-id='type-id-159' mangled-name='abi_slimelm_model_remap' visibility='default' elf-symbol-id='abi_slimelm_model_remap'/>
    <var-decl name='abi_slimelm_model_save' type-id='type-id-131' mangled-name='abi_slimelm_model_save' visibility='default' elf-symbol-id='abi_slimelm_model_save'/>
    <var-decl name='abi_slimelm_model_to_json' type-id='type-id-113' mangled-name='abi_slimelm_model_to_json' visibility='default' elf-symbol-id='abi_slimelm_model_to_json'/>
    <var-decl name='abi_slimelm_model_validate' type-id='type-id-147' mangled-name='abi_slimelm_model_validate' visibility='default' elf-symbol-id='abi_slimelm_model_validate'/>
    <var-decl name='abi_slimelm_model_window' type-id='type-id-87' mangled-name='abi_slimelm_model_window' visibility='default' elf-symbol-id='abi_slimelm_model_window'/>
    <var-decl name='abi_slimelm_options_create' type-id='type-id-78' mangled-name='abi_slimelm_options_create' visibility='default' elf-symbol-id='abi_slimelm_options_create'/>
    <var-decl name='abi_slimelm_options_describe' type-id='type-id-93' mangled-name='abi_slimelm_options_describe' visibility='default' elf-symbol-id='abi_slimelm_options_describe'/>
    <var-decl name='abi_slimelm_options_free' type-id='type-id-202' mangled-name='abi_slimelm_options_free' visibility='default' elf-symbol-id='abi_slimelm_options_free'/>
    <var-decl name='abi_slimelm_options_on_note' type-id='type-id-204' mangled-name='abi_slimelm_options_on_note' visibility='default' elf-symbol-id='abi_slimelm_options_on_note'/>
    <var-decl name='abi_slimelm_options_on_progress' type-id='type-id-206' mangled-name='abi_slimelm_options_on_progress' visibility='default' elf-symbol-id='abi_slimelm_options_on_progress'/>
    <var-decl name='abi_slimelm_options_set' type-id='type-id-179' mangled-name='abi_slimelm_options_set' visibility='default' elf-symbol-id='abi_slimelm_options_set'/>
    <var-decl name='abi_slimelm_predict' type-id='type-id-139' mangled-name='abi_slimelm_predict' visibility='default' elf-symbol-id='abi_slimelm_predict'/>
    <var-decl name='abi_slimelm_predict_array' type-id='type-id-133' mangled-name='abi_slimelm_predict_array' visibility='default' elf-symbol-id='abi_slimelm_predict_array'/>
    <var-decl name='abi_slimelm_predict_events' type-id='type-id-143' mangled-name='abi_slimelm_predict_events' visibility='default' elf-symbol-id='abi_slimelm_predict_events'/>
    <var-decl name='abi_slimelm_predict_faults' type-id='type-id-151' mangled-name='abi_slimelm_predict_faults' visibility='default' elf-symbol-id='abi_slimelm_predict_faults'/>
    <var-decl name='abi_slimelm_predict_interval' type-id='type-id-155' mangled-name='abi_slimelm_predict_interval' visibility='default' elf-symbol-id='abi_slimelm_predict_interval'/>
    <var-decl name='abi_slimelm_predict_outside' type-id='type-id-141' mangled-name='abi_slimelm_predict_outside' visibility='default' elf-symbol-id='abi_slimelm_predict_outside'/>
    <var-decl name='abi_slimelm_predict_strangeness' type-id='type-id-137' mangled-name='abi_slimelm_predict_strangeness' visibility='default' elf-symbol-id='abi_slimelm_predict_strangeness'/>
    <var-decl name='abi_slimelm_reader_free' type-id='type-id-208' mangled-name='abi_slimelm_reader_free' visibility='default' elf-symbol-id='abi_slimelm_reader_free'/>
    <var-decl name='abi_slimelm_reader_next' type-id='type-id-181' mangled-name='abi_slimelm_reader_next' visibility='default' elf-symbol-id='abi_slimelm_reader_next'/>
    <var-decl name='abi_slimelm_reader_open' type-id='type-id-117' mangled-name='abi_slimelm_reader_open' visibility='default' elf-symbol-id='abi_slimelm_reader_open'/>
    <var-decl name='abi_slimelm_report' type-id='type-id-135' mangled-name='abi_slimelm_report' visibility='default' elf-symbol-id='abi_slimelm_report'/>
    <var-decl name='abi_slimelm_stream_create' type-id='type-id-157' mangled-name='abi_slimelm_stream_create' visibility='default' elf-symbol-id='abi_slimelm_stream_create'/>
    <var-decl name='abi_slimelm_stream_free' type-id='type-id-210' mangled-name='abi_slimelm_stream_free' visibility='default' elf-symbol-id='abi_slimelm_stream_free'/>
    <var-decl name='abi_slimelm_stream_push' type-id='type-id-183' mangled-name='abi_slimelm_stream_push' visibility='default' elf-symbol-id='abi_slimelm_stream_push'/>
    <var-decl name='abi_slimelm_stream_reset' type-id='type-id-210' mangled-name='abi_slimelm_stream_reset' visibility='default' elf-symbol-id='abi_slimelm_stream_reset'/>
    <var-decl name='abi_slimelm_table_add_dates' type-id='type-id-189' mangled-name='abi_slimelm_table_add_dates' visibility='default' elf-symbol-id='abi_slimelm_table_add_dates'/>
    <var-decl name='abi_slimelm_table_add_numbers' type-id='type-id-189' mangled-name='abi_slimelm_table_add_numbers' visibility='default' elf-symbol-id='abi_slimelm_table_add_numbers'/>
    <var-decl name='abi_slimelm_table_add_sparse' type-id='type-id-187' mangled-name='abi_slimelm_table_add_sparse' visibility='default' elf-symbol-id='abi_slimelm_table_add_sparse'/>
    <var-decl name='abi_slimelm_table_add_text' type-id='type-id-191' mangled-name='abi_slimelm_table_add_text' visibility='default' elf-symbol-id='abi_slimelm_table_add_text'/>
    <var-decl name='abi_slimelm_table_add_windows' type-id='type-id-185' mangled-name='abi_slimelm_table_add_windows' visibility='default' elf-symbol-id='abi_slimelm_table_add_windows'/>
    <var-decl name='abi_slimelm_table_cells' type-id='type-id-163' mangled-name='abi_slimelm_table_cells' visibility='default' elf-symbol-id='abi_slimelm_table_cells'/>
    <var-decl name='abi_slimelm_table_create' type-id='type-id-193' mangled-name='abi_slimelm_table_create' visibility='default' elf-symbol-id='abi_slimelm_table_create'/>
    <var-decl name='abi_slimelm_table_describe' type-id='type-id-161' mangled-name='abi_slimelm_table_describe' visibility='default' elf-symbol-id='abi_slimelm_table_describe'/>
    <var-decl name='abi_slimelm_table_describe_signal' type-id='type-id-169' mangled-name='abi_slimelm_table_describe_signal' visibility='default' elf-symbol-id='abi_slimelm_table_describe_signal'/>
    <var-decl name='abi_slimelm_table_free' type-id='type-id-212' mangled-name='abi_slimelm_table_free' visibility='default' elf-symbol-id='abi_slimelm_table_free'/>
    <var-decl name='abi_slimelm_table_read' type-id='type-id-99' mangled-name='abi_slimelm_table_read' visibility='default' elf-symbol-id='abi_slimelm_table_read'/>
    <var-decl name='abi_slimelm_table_read_files' type-id='type-id-119' mangled-name='abi_slimelm_table_read_files' visibility='default' elf-symbol-id='abi_slimelm_table_read_files'/>
    <var-decl name='abi_slimelm_table_read_for' type-id='type-id-127' mangled-name='abi_slimelm_table_read_for' visibility='default' elf-symbol-id='abi_slimelm_table_read_for'/>
    <var-decl name='abi_slimelm_table_rows' type-id='type-id-91' mangled-name='abi_slimelm_table_rows' visibility='default' elf-symbol-id='abi_slimelm_table_rows'/>
    <var-decl name='abi_slimelm_table_windows' type-id='type-id-149' mangled-name='abi_slimelm_table_windows' visibility='default' elf-symbol-id='abi_slimelm_table_windows'/>
    <var-decl name='abi_slimelm_train' type-id='type-id-173' mangled-name='abi_slimelm_train' visibility='default' elf-symbol-id='abi_slimelm_train'/>
    <var-decl name='abi_slimelm_train_array' type-id='type-id-107' mangled-name='abi_slimelm_train_array' visibility='default' elf-symbol-id='abi_slimelm_train_array'/>
    <var-decl name='abi_slimelm_train_file' type-id='type-id-97' mangled-name='abi_slimelm_train_file' visibility='default' elf-symbol-id='abi_slimelm_train_file'/>
    <var-decl name='abi_slimelm_transform' type-id='type-id-139' mangled-name='abi_slimelm_transform' visibility='default' elf-symbol-id='abi_slimelm_transform'/>
    <var-decl name='abi_slimelm_update' type-id='type-id-147' mangled-name='abi_slimelm_update' visibility='default' elf-symbol-id='abi_slimelm_update'/>
    <var-decl name='abi_slimelm_update_file' type-id='type-id-125' mangled-name='abi_slimelm_update_file' visibility='default' elf-symbol-id='abi_slimelm_update_file'/>
    <var-decl name='abi_slimelm_update_files' type-id='type-id-115' mangled-name='abi_slimelm_update_files' visibility='default' elf-symbol-id='abi_slimelm_update_files'/>
    <var-decl name='abi_slimelm_version' type-id='type-id-45' mangled-name='abi_slimelm_version' visibility='default' elf-symbol-id='abi_slimelm_version'/>
    <function-type size-in-bits='64' id='type-id-44'>
      <return type-id='type-id-16'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-46'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-12'/>
      <return type-id='type-id-16'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-92'>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-94'>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-96'>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-98'>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-100'>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-102'>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-70'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-104'>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-106'>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-108'>
      <parameter type-id='type-id-57'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-110'>
      <parameter type-id='type-id-57'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-70'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-112'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-114'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-49'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-116'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-49'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-81'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-118'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-49'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-120'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-49'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-122'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-68'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-124'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-126'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-128'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-130'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-132'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-134'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-136'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-138'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-140'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-68'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-142'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-68'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-144'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-146'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-148'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-150'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-196'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-152'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-154'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-5'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-156'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-83'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-158'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-63'/>
      <parameter type-id='type-id-8'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-160'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-162'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-164'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-166'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-168'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-170'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-70'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-172'>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-174'>
      <parameter type-id='type-id-69'/>
      <parameter type-id='type-id-57'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-176'>
      <parameter type-id='type-id-69'/>
      <parameter type-id='type-id-65'/>
      <parameter type-id='type-id-61'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-178'>
      <parameter type-id='type-id-76'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-180'>
      <parameter type-id='type-id-80'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-182'>
      <parameter type-id='type-id-82'/>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-68'/>
      <parameter type-id='type-id-67'/>
      <parameter type-id='type-id-66'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-184'>
      <parameter type-id='type-id-84'/>
      <parameter type-id='type-id-49'/>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-186'>
      <parameter type-id='type-id-84'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-188'>
      <parameter type-id='type-id-84'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-51'/>
      <parameter type-id='type-id-21'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-190'>
      <parameter type-id='type-id-84'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-53'/>
      <parameter type-id='type-id-49'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-192'>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-85'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-194'>
      <parameter type-id='type-id-216'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-42'/>
      <parameter type-id='type-id-72'/>
      <return type-id='type-id-14'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-31'>
      <parameter type-id='type-id-216'/>
      <parameter type-id='type-id-16'/>
      <parameter type-id='type-id-5'/>
      <return type-id='type-id-8'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-77'>
      <return type-id='type-id-76'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-86'>
      <parameter type-id='type-id-59'/>
      <return type-id='type-id-12'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-88'>
      <parameter type-id='type-id-59'/>
      <parameter type-id='type-id-51'/>
      <return type-id='type-id-12'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-90'>
      <parameter type-id='type-id-65'/>
      <return type-id='type-id-12'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-197'>
      <parameter type-id='type-id-69'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-199'>
      <parameter type-id='type-id-73'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-201'>
      <parameter type-id='type-id-76'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-203'>
      <parameter type-id='type-id-76'/>
      <parameter type-id='type-id-75'/>
      <parameter type-id='type-id-216'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-205'>
      <parameter type-id='type-id-76'/>
      <parameter type-id='type-id-79'/>
      <parameter type-id='type-id-216'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-207'>
      <parameter type-id='type-id-80'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-209'>
      <parameter type-id='type-id-82'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-211'>
      <parameter type-id='type-id-84'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-213'>
      <parameter type-id='type-id-216'/>
      <return type-id='type-id-215'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-27'>
      <parameter type-id='type-id-216'/>
      <parameter type-id='type-id-16'/>
      <return type-id='type-id-215'/>
    </function-type>
  </abi-instr>
</abi-corpus>
